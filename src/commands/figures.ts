// `--figures`: the plots of a run's page, each as a file.

import { createRequire } from "node:module";
import { join } from "node:path";
import { compact, listed } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import type { RunView } from "../export/report.ts";
import { runDocument } from "../export/sections/run.ts";
import {
  removeIfSolvepoolFile,
  requireReplaceable,
  requireWritable,
  writeAtomically,
} from "../journal/output-files.ts";

/** Refuses at once a folder that cannot be written. The function that it gives says what it has done. */
export function figureWriterTo(folder: string): (run: RunView) => string {
  requireWritable(folder);
  return (run) => {
    const bundle = packageFile("dist/figures.cjs");
    const renderer = createRequire(import.meta.url)(bundle) as typeof import("../export/render/figures.ts");
    const figures = renderer.figures(runDocument(run, "page"));
    const [made, lacking] = [true, false].map((isMade) => figures.filter(({ svg }) => isMade === (svg !== undefined)));
    const namesOf = (some: typeof figures): string[] => some.map(({ name }) => name);
    requireReplaceable(folder, namesOf(made));
    for (const { name, svg } of figures) {
      if (svg === undefined) removeIfSolvepoolFile(join(folder, name));
      else writeAtomically(join(folder, name), svg);
    }
    return compact(
      made.length > 0 && `Wrote ${listed(namesOf(made))} to ${folder}.`,
      lacking.length > 0 && `The run has no data for ${listed(namesOf(lacking), "or")}.`,
    ).join(" ");
  };
}
