// Tells which of a project's files belong to the checker, the interactor and the problem, where their reads cannot be
// observed. Those are the files that their commands name, and in turn each file that the code of one of them names.

import { basename, dirname, extname, parse } from "node:path";
import { attempt } from "../core/errors.ts";
import { readTextOrEmpty, tryStat } from "../core/files.ts";
import { groupBy } from "../core/lists.ts";
import { MIB } from "../core/units.ts";
import { type CheckerSpec, hasCode, type Plan, type ProblemSpec, type SolverSpec } from "../engine/protocol.ts";
import { isPartOfProgram } from "./languages.ts";
import { filesNamedIn } from "./programs.ts";

const LARGEST_SOURCE = MIB;

const ownFiles = (part: ProblemSpec | CheckerSpec | SolverSpec | undefined): string[] =>
  part ? [part.source ?? [], "command" in part ? filesNamedIn(part.command) : []].flat() : [];

const language = (path: string): string => extname(path).replace(/^\.[cm]?[jt]sx?$/, ".js");

/** An import leaves out the extension, or names a package's folder. C and C++ always give the whole name. */
function namesOf(path: string): string[] {
  const { base, name, ext } = parse(path);
  if (/^(\.[ch](c|h|pp|xx)?)?$/.test(ext)) return [base];
  const imported = ["__init__", "index", "mod"].includes(name) ? basename(dirname(path)) : name;
  return [base, `${imported}\0${language(path)}`];
}

function namesIn(path: string): Set<string> {
  const isSource = isPartOfProgram(path) && Number(tryStat(path)?.size) <= LARGEST_SOURCE;
  const text = isSource ? readTextOrEmpty(path) : "";
  const words = text.includes("\0") ? [] : [/[\p{L}\w.-]+/gu, /[\p{L}\w]+/gu].flatMap((word) => text.match(word) ?? []);
  return new Set(words.flatMap((word) => [word, `${word}\0${language(path)}`]));
}

/** A file that a solver's command names is that solver's, since a checker may well have a word such as `main`. */
export function findJudgeFiles(
  plan: Plan,
  solvers: SolverSpec[],
  listTree: () => { files: string[] },
): string[] | undefined {
  const parts = [plan.checker, plan.interactor, plan.problem].filter(hasCode);
  const tree = parts.length > 0 ? attempt(listTree) : undefined;
  if (!tree) return undefined;
  const ofSolvers = new Set(solvers.flatMap(ownFiles));
  const named = tree.files.flatMap((path) =>
    ofSolvers.has(path) ? [] : namesOf(path).map((name) => ({ name, path })),
  );
  const byName = groupBy(named, ({ name }) => name);
  const found = new Set(parts.flatMap(ownFiles));
  for (const file of found)
    for (const name of namesIn(file)) for (const { path } of byName.get(name) ?? []) found.add(path);
  return [...found];
}
