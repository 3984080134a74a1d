// `tune --save`: writes a setting into the project file's `params`. It is saved only if the final test shows it to be
// better than the project's own, and if `run` would give it to the solver just as the search did.

import { resolve } from "node:path";
import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import { START_VARIANT, tuningSpec } from "../analysis/tuning/outcomes.ts";
import { SolvepoolError } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import { asChoice, type Request } from "../core/options.ts";
import { formatSetting } from "../core/words.ts";
import { PARAMS_PLACEHOLDER } from "../engine/protocol.ts";
import type { RunView } from "../export/report.ts";
import { writeAtomically } from "../journal/output-files.ts";
import { readRunSettings } from "../plan/batch-file.ts";
import { parameterInFile, readSavedParams } from "../plan/batch-format.ts";
import type { Workload } from "../plan/workload.ts";

type Setting = Record<string, string>;

/** The project's values that the start of the search does not have. A gain over the start says nothing of those. */
function valuesBesideStart(saved: Setting, start: Setting = {}): string {
  const differing = Object.entries(saved).filter(([name, value]) => value !== "" && (start[name] ?? value) !== value);
  return formatSetting(Object.fromEntries(differing));
}

function hasPlaceholder({ solvers = [] }: Request, placeholder: string): boolean {
  return solvers.map(asChoice).some((choice) => "cmd" in choice && choice.cmd.includes(placeholder));
}

/** What decides which setting is the better one. Instances, seeds and limits may well differ for a search. */
const DECIDING = [
  "solvers",
  "build",
  "problem",
  "checker",
  "interactor",
  "minimize",
  "maximize",
  "measure",
  "metrics",
] as const;

/** A setting that is saved must have been tested on what `run` runs, and must reach it. */
export function requireSameAsRun(search: Request): void {
  const { projectFile, cwd } = search;
  const { all, own } = readRunSettings(`${projectFile}`, cwd);
  if (own.params)
    throw new SolvepoolError(`--save writes to params at the top of ${projectFile}, so move those of "run" there`);
  const other = DECIDING.find((key) => JSON.stringify(search[key]) !== JSON.stringify(all[key]));
  if (other)
    throw new SolvepoolError(
      `--save keeps a setting for run, so the search must have the same "${other}" as run has in ${projectFile}`,
    );
}

/** Call this before the search, so that no search is spent on a setting that cannot be saved. */
export function requireSavable({ request, variants, tuning }: Workload): void {
  const { projectFile, savedParams = {} } = request;
  const untested = valuesBesideStart(savedParams, variants[START_VARIANT].params);
  if (untested)
    throw new SolvepoolError(`--save must beat ${untested} of ${projectFile}, so the start cannot have other values`);
  const switched = tuning?.space.parameters.find(({ name, prefix = `--${name} ` }) => prefix !== `--${name} `);
  if (switched && hasPlaceholder(request, PARAMS_PLACEHOLDER))
    throw new SolvepoolError(
      `--save: ${switched.place} gives ${switched.name} a switch that run would not give it; in place of ${PARAMS_PLACEHOLDER}, write each switch in the command, with {${switched.name}} for its value`,
    );
}

/** Cuts out only the key, its value and its comma, since the library would take the comments before it too. */
function withoutParameter(text: string, name: string): string {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const property = tree && findNodeAtLocation(tree, ["params", name])?.parent;
  if (!property) return text;
  const scanner = createScanner(text, true);
  scanner.setPosition(property.offset + property.length);
  scanner.scan();
  const comma = text[scanner.getTokenOffset()] === "," ? [{ offset: scanner.getTokenOffset(), length: 1 }] : [];
  return applyEdits(
    text,
    [property, ...comma].map(({ offset, length }) => ({ offset, length, content: "" })),
  );
}

/** The library lays out the line before a new key anew, and that of the version has nothing to spoil. */
const getInsertionIndex = (keys: string[]): number =>
  keys.includes("version") ? keys.indexOf("version") + 1 : keys.length;

/** The file is read anew, since the user may have edited it during the search. */
function writeParams({ record }: RunView, projectFile: string, setting: Setting): void {
  const { request, plan } = record;
  let text = readSavedFile(projectFile, plan.cwd, "project file");
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  for (const { name } of tuningSpec(record).space.parameters) {
    // An inactive parameter is left out, unless the command has a place for it.
    const value = setting[name] ?? (hasPlaceholder(request, `{${name}}`) ? "" : undefined);
    const options = { formattingOptions, getInsertionIndex };
    if (value === undefined) text = withoutParameter(text, name);
    else text = applyEdits(text, modify(text, ["params", name], parameterInFile([value]), options));
  }
  writeAtomically(resolve(plan.cwd, projectFile), text);
}

/** Saves the search's setting if it is confirmed, and adds the outcome to the run's conclusion. */
export function saveSetting(run: RunView): void {
  const { report, record, conclusion } = run;
  const { finished, best, test, start } = report;
  const projectFile = `${record.request.projectFile}`;
  const isConfirmed = finished && best && (test?.conclusion === "better" || test?.conclusion === "solves more");
  const edited = isConfirmed && valuesBesideStart(readSavedParams(projectFile, record.plan.cwd), start);
  let text = `${projectFile} is left as it was.`;
  if (edited) text = `It is not saved, since ${projectFile} now has ${edited}, which it was not tested against.`;
  else if (isConfirmed) {
    writeParams(run, projectFile, best.params);
    text = `It is saved in ${projectFile}.`;
  }
  report.saved = Boolean(isConfirmed && !edited);
  report.conclusion += ` ${text}`;
  conclusion.changes.push({ text });
}
