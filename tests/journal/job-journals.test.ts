import { expect, test } from "vitest";
import { ScratchFiles } from "../../src/journal/job-journals.ts";
import { madeUpRecord } from "../support/runs.ts";

const copyOfProject = (digit: string) => `/cache/revisions/${digit.repeat(16)}/tree/project`;

test.for([
  { folders: ["/project", "/project"], isShared: true },
  { folders: [copyOfProject("a"), copyOfProject("a")], isShared: true },
  { folders: [copyOfProject("a"), copyOfProject("b")], isShared: false },
  { folders: ["/tmp", "/tmp"], isShared: false },
])("jobs on two nodes that write in $folders share a file: $isShared", ({ folders, isShared }) => {
  const scratch = new ScratchFiles(true);
  const found = folders.map((folder, node) => {
    const job = madeUpRecord(["1.in"], ["a"], { machine: { host: `node${node}` } }, { project: "/project" });
    job.files.overwritten = `${folder}/scratch`;
    return scratch.add(job);
  });
  expect(found).toEqual([undefined, isShared ? `${folders[1]}/scratch` : undefined]);
});
