// What a worker's tasks read in its project must be what the coordinator has in its own. The worker names those files,
// and the coordinator compares them. The system's files differ between machines, and are left out.
import { dirname, relative, resolve } from "node:path";
import { isWithin } from "../../core/common-folder.ts";
import { isSystemProgram } from "../../core/files.ts";
import type { Chunk, ChunkOutcome } from "../../engine/items.ts";
import { STAMPS } from "../../engine/observing/reads.ts";
import { partsOf } from "../../engine/protocol.ts";
import type { Done } from "./messages.ts";

type Parts = Pick<Chunk, "plan" | "variants">;

/** With absolute paths and states. */
export interface WorkerReads {
  /** What the chunk's parts were built or loaded from. */
  planned: [path: string, state: string][];
  /** Only where it cannot observe files: the other files that it has. They count where the coordinator has them too. */
  data?: [path: string, state: string][];
  programs: Done["programs"];
  byTasks: (Omit<ChunkOutcome["reads"][number], "reads"> & {
    files: [path: string, state: string][];
    overwrites: boolean;
  })[];
}

/** A file is named from the folder of a part's source, which may be elsewhere on a worker, or else from the project. */
function anchorsOf({ plan, variants }: Parts): (string | undefined)[] {
  const sources = partsOf(plan, variants.values()).map(({ source }) => source);
  return [...sources.map((path) => (path && !isSystemProgram(path) ? dirname(path) : undefined)), plan.project];
}

export function packReads(
  { planned, data, programs, byTasks }: WorkerReads,
  parts: Parts,
): Pick<Done, "planned" | "data" | "reads" | "programs"> {
  const anchors = anchorsOf(parts);
  const named = (files: WorkerReads["planned"]): Done["planned"] =>
    files.flatMap(([path, state]): Done["planned"] => {
      const anchor = anchors.findIndex((folder) => folder && isWithin(folder, path));
      return anchor < 0 ? [] : [[anchor, relative(`${anchors[anchor]}`, path), state]];
    });
  return {
    programs,
    planned: named(planned),
    data: data && named(data),
    reads: byTasks.map(({ files, ...others }) => ({ ...others, files: named(files) })),
  };
}

function located(files: Done["planned"], parts: Parts): WorkerReads["planned"] {
  const anchors = anchorsOf(parts);
  return files.map(([anchor, name, state]) => {
    const path = resolve(anchors[anchor] ?? parts.plan.project, name);
    if (!isWithin(anchors[anchor] ?? parts.plan.project, path)) throw new Error("it names a file outside the project");
    return [path, state];
  });
}

/** Whether a file may be started does not travel with every copy, and a folder has no content. */
const contentIn = (state: string): string => (/^([\da-f]{64}|names )/.test(state) ? state.replace(/x$/, "") : "none");

/** Why the worker's results do not count, as words that follow its name. */
export function mismatchOfReads(done: Done, parts: Parts, stateOf: (path: string) => string): string | undefined {
  const data = located(done.data ?? [], parts).filter(([own]) => contentIn(stateOf(own)) !== "none");
  const all = [...located([...done.planned, ...done.reads.flatMap(({ files }) => files)], parts), ...data];
  const [path, state] = all.find(([own, its]) => contentIn(stateOf(own)) !== contentIn(its)) ?? [];
  if (path === undefined) return undefined;
  const name = relative(parts.plan.cwd, path);
  return contentIn(`${state}`) === "none" ? `lacks ${name}, which it looked for` : `has another version of ${name}`;
}

/** As if the tasks had read the coordinator's files. */
export function unpackReads(done: Done, parts: Parts): ChunkOutcome["reads"] {
  return done.reads.map(({ files, overwrites, ...others }) => ({
    ...others,
    reads: {
      files: new Map(located(files, parts).map(([path]) => [path, STAMPS.copy])),
      overwritten: overwrites ? "a file on a worker" : undefined,
      programs: [],
      written: [],
    },
  }));
}
