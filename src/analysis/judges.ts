// Whether two runs were judged alike.
import { dirname, extname, relative, resolve } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { originalOf } from "../core/copy-paths.ts";
import type { Command, Fingerprinted } from "../engine/protocol.ts";
import { MISSING, sha256In, WHOLE_TREE } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** What gives a run's verdicts and scores. A built-in problem's rules are the same in every release. */
export interface Judge {
  rules: string;
  /** The project's files that the checker and the problem read, and the checker's operands. Two runs may have only some in common. */
  files: Map<string, string>;
}

/** The paths that a part's command may name. */
function namedBy({ source, command }: Fingerprinted & { command?: Command }): string[] {
  return [source ?? [], command?.words.slice(1).map((word) => resolve(command.cwd, word)) ?? []].flat();
}

const languageOf = (path: string): string =>
  extname(path)
    .replace(/^\.[ch](c|h|pp|xx)?$/, ".c")
    .replace(/^\.[cm]?[jt]sx?$/, ".js");

/**
 * Where nothing was observed, a read set has the whole tree. The judge's part of that is the code of its language below
 * its own folder, less what the solvers name.
 */
function mayBeImported({ plan: { checker, problem }, variants, files }: RunRecord): (path: string) => boolean {
  const mains = [checker, problem].flatMap((part) => (part && namedBy(part).find((path) => files.stateOf(path))) ?? []);
  const solvers = new Set(variants.flatMap(namedBy));
  return (path) =>
    extname(path) !== "" &&
    !solvers.has(path) &&
    mains.some((main) => isWithin(dirname(main), path) && languageOf(path) === languageOf(main));
}

export function judgeOf(record: RunRecord): Judge {
  const { checker, problem, tokens, scoring, project } = record.plan;
  const rules = JSON.stringify([
    checker?.protocol,
    checker?.fingerprint,
    problem.kind === "module" && problem.fingerprint,
    tokens ?? {},
    // Whether 0 is a rejection changes no other score, and shows in the verdicts.
    { ...scoring, invalid: scoring?.invalid || undefined },
  ]);
  const sets = record
    .readSets()
    .flatMap(({ reader, sets }) => (reader === "checker" || reader === "problem" ? [...sets] : []));
  const [read, named] = [record.files.inputsIn(sets), checker ? namedBy(checker) : []];
  const isOwn = read.some(([path]) => path === WHOLE_TREE[0]) ? mayBeImported(record) : () => true;
  const counts = (path: string): boolean =>
    named.includes(path) || (isWithin(project, originalOf(path)) && isOwn(path));
  const files = read
    .filter(([path, state]) => counts(path) && (sha256In(state) || state === MISSING))
    .map(([path, state]): [string, string] => [relative(project, originalOf(path)), sha256In(state) ?? state]);
  return { rules, files: new Map(files) };
}

/** The first file that the two have in other versions. */
export const differingFile = (a: Judge, b: Judge): string | undefined =>
  [...a.files].find(([path, state]) => (b.files.get(path) ?? state) !== state)?.[0];

/** Each is set against all that the ones before it had. */
export function areSameJudges(judges: Judge[]): boolean {
  const all: Judge = { rules: judges[0]?.rules, files: new Map() };
  return judges.every((judge) => {
    const isSame = judge.rules === all.rules && differingFile(judge, all) === undefined;
    for (const [path, state] of judge.files) all.files.set(path, state);
    return isSame;
  });
}

export const haveSameJudge = (a: RunRecord, b: RunRecord): boolean => a === b || areSameJudges([a, b].map(judgeOf));
