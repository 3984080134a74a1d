// `--export`: a file's extension chooses its format.

import { accessSync, constants } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { isFolder, makeFolder } from "../core/files.ts";
import { mendable } from "../core/remedy.ts";
import { listed } from "../core/words.ts";
import { type Case, casesOfRun, junit } from "../export/junit.ts";
import { markdown } from "../export/markdown.ts";
import type { RunView } from "../export/report.ts";
import { type Summary, summaryOfRun } from "../export/summary.ts";
import { paperTables } from "../export/tex/run-tables.ts";
import { tex } from "../export/tex/tex.ts";
import { type Contents, writeWhole } from "../journal/whole-file.ts";

/** What a command has found, in each form that a format may ask for. */
export interface Findings {
  summary(): Summary;
  cases(): Case[];
  /** Where a paper needs other tables than the summary's. */
  paper?(): Summary;
}

const FORMATS = new Map<string, (findings: Findings) => Contents>([
  [".md", ({ summary }) => markdown(summary())],
  [".xml", ({ cases }) => junit(cases())],
  [".tex", ({ summary, paper = summary }) => tex(paper())],
]);

export const findingsOfRun = (run: RunView): Findings => ({
  summary: () => summaryOfRun(run),
  cases: () => casesOfRun(run),
  paper: () => ({ ...summaryOfRun(run), tables: paperTables(run) }),
});

export function requireWritable(folder: string, what: string): void {
  tryTo(`write ${what}`, () => {
    makeFolder(folder);
    accessSync(folder, constants.W_OK);
  });
}

/** Refuses at once what would fail after the work, and gives the function that writes the files then. */
export function exporterTo(files: string[] = [], cwd = "."): (findings: Findings) => void {
  const targets = files.map((file) => {
    const format = FORMATS.get(extname(file).toLowerCase());
    if (format) return { file, path: resolve(cwd, file), format };
    throw mendable(`--export ${file}: its extension must be ${listed([...FORMATS.keys()], "or")}`, {
      drop: [file],
      put: [`${file.slice(0, file.length - extname(file).length)}.md`],
    });
  });
  for (const { file, path } of targets) {
    if (isFolder(path)) throw new SolvepoolError(`cannot write ${file}: it is a folder`);
    requireWritable(dirname(path), file);
  }
  return (findings) => {
    for (const { path, format } of targets) writeWhole(path, format(findings));
  };
}
