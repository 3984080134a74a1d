// `--export` and `--figures`: the files that a command writes where the user says. Each destination is checked before
// the command's work, so that no work is lost to a file that cannot be written.

import { createRequire } from "node:module";
import { dirname, extname, join, resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { compact, listed } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import type { Document, Extent } from "../export/document/document.ts";
import { type Case, junit, runCases } from "../export/junit.ts";
import { markdown } from "../export/render/markdown.ts";
import { tex } from "../export/render/tex.ts";
import type { RunView } from "../export/report.ts";
import { runDocument } from "../export/sections/run.ts";
import {
  type FileContents,
  removeIfSolvepoolFile,
  requireNotAnInput,
  requireReplaceable,
  requireWritable,
  writeAtomically,
} from "../journal/output-files.ts";
import { filesNamedByCommands } from "../plan/programs.ts";
import type { RunRecord } from "../record/record.ts";

/** What a command has found, in each form that a format may ask for. */
export interface Findings {
  document(extent: Extent): Document;
  cases(): Case[];
}

/** The formats of `--export`, by the file's extension. */
const FORMATS = new Map<string, (findings: Findings) => FileContents>([
  [".md", ({ document }) => markdown(document("summary"))],
  [".xml", ({ cases }) => junit(cases())],
  [".tex", ({ document }) => tex(document("paper"))],
]);

export const runFindings = (run: RunView): Findings => ({
  document: (extent) => runDocument(run, extent),
  cases: () => runCases(run),
});

type RunInputs = Pick<RunRecord, "plan" | "variants" | "instances" | "request">;

/** The files that a run reads, as absolute paths. */
function listInputs({ plan, variants, instances, request }: RunInputs, references: Iterable<string>): string[] {
  const named = filesNamedByCommands(plan, variants);
  const lists = [...(request.paths ?? []), ...(request.test ?? [])].map((path) => path.replace(/^@/, ""));
  const all = [
    ...instances,
    ...references,
    ...named,
    ...lists,
    ...compact(request.best, request.features, request.space),
  ];
  return all.map((path) => resolve(plan.cwd, path));
}

/** The files of `--export`. The constructor throws if one has an unknown extension, or cannot be written. */
export class Exports {
  private readonly targets: { path: string; format(findings: Findings): FileContents }[];

  constructor(files: string[] = [], cwd = ".") {
    this.targets = files.map((file) => {
      const format = FORMATS.get(extname(file).toLowerCase());
      if (format) return { path: resolve(cwd, file), format };
      throw new SolvepoolError(`--export ${file}: its extension must be ${listed([...FORMATS.keys()], "or")}`);
    });
    for (const { path } of this.targets) requireWritable(dirname(path));
    // No input is known yet, so this only refuses a path that is a folder.
    for (const { path } of this.targets) requireNotAnInput(path, () => []);
  }

  /** Throws if an export would replace a file that the run reads. `references` has each instance's reference answer. */
  requireNoInputOverwritten(run: RunInputs, references = new Map<string, string>()): void {
    for (const { path } of this.targets) requireNotAnInput(path, () => listInputs(run, references.values()));
  }

  write(findings: Findings): void {
    for (const { path, format } of this.targets) writeAtomically(path, format(findings));
  }
}

/**
 * For `--figures`. Throws if the folder cannot be written. The function that it returns saves each plot of a run's page
 * as a file, and returns a sentence that says which files it wrote.
 */
export function createFigureWriter(folder: string): (run: RunView) => string {
  requireWritable(folder);
  return (run) => {
    const bundle = packageFile("dist/figures.cjs");
    const renderer = createRequire(import.meta.url)(bundle) as typeof import("../export/render/figures.ts");
    const figures = renderer.figures(runDocument(run, "page"));
    const drawn = figures.filter(({ svg }) => svg !== undefined).map(({ name }) => name);
    const withoutData = figures.filter(({ svg }) => svg === undefined).map(({ name }) => name);
    requireReplaceable(folder, drawn);
    for (const { name, svg } of figures) {
      if (svg === undefined) removeIfSolvepoolFile(join(folder, name));
      else writeAtomically(join(folder, name), svg);
    }
    return compact(
      drawn.length > 0 && `Wrote ${listed(drawn)} to ${folder}.`,
      withoutData.length > 0 && `The run has no data for ${listed(withoutData, "or")}.`,
    ).join(" ");
  };
}
