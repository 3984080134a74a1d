// `--export`: a file's extension chooses its format.

import { dirname, extname, resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import { compact, listed } from "../core/words.ts";
import type { Document, Extent } from "../export/document/document.ts";
import { type Case, junit, runCases } from "../export/junit.ts";
import { markdown } from "../export/render/markdown.ts";
import { tex } from "../export/render/tex.ts";
import type { RunView } from "../export/report.ts";
import { runDocument } from "../export/sections/run.ts";
import { type FileContents, requireNotAnInput, requireWritable, writeAtomically } from "../journal/output-files.ts";
import { filesNamedByCommands } from "../plan/programs.ts";
import type { RunRecord } from "../record/record.ts";

/** What a command has found, in each form that a format may ask for. */
export interface Findings {
  document(extent: Extent): Document;
  cases(): Case[];
}

const FORMATS = new Map<string, (findings: Findings) => FileContents>([
  [".md", ({ document }) => markdown(document("summary"))],
  [".xml", ({ cases }) => junit(cases())],
  [".tex", ({ document }) => tex(document("paper"))],
]);

export const runFindings = (run: RunView): Findings => ({
  document: (extent) => runDocument(run, extent),
  cases: () => runCases(run),
});

/** The files that a run reads, as absolute paths. */
export function inputsOf(
  { plan, variants, instances }: Pick<RunRecord, "plan" | "variants" | "instances">,
  request: Request,
  references: Iterable<string> = [],
): string[] {
  const named = filesNamedByCommands(plan, variants);
  const lists = [...(request.paths ?? []), ...(request.test ?? [])].map((path) => path.replace(/^@/, ""));
  const all = [...instances, ...references, ...named, ...lists, ...compact(request.best, request.space)];
  return all.map((path) => resolve(plan.cwd, path));
}

/** `--export`. It refuses at once what would fail after the work. */
export class Exports {
  private readonly targets: { path: string; format(findings: Findings): FileContents }[];

  constructor(files: string[] = [], cwd = ".") {
    this.targets = files.map((file) => {
      const format = FORMATS.get(extname(file).toLowerCase());
      if (format) return { path: resolve(cwd, file), format };
      throw new SolvepoolError(`--export ${file}: its extension must be ${listed([...FORMATS.keys()], "or")}`);
    });
    for (const { path } of this.targets) requireWritable(dirname(path));
    this.spare(() => []);
  }

  /** Refuses to write over any of these. */
  spare(inputs: () => string[]): void {
    for (const { path } of this.targets) requireNotAnInput(path, inputs);
  }

  write(findings: Findings): void {
    for (const { path, format } of this.targets) writeAtomically(path, format(findings));
  }
}
