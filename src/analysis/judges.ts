// Tells whether runs were judged by the same checker and rules. If they were not, their scores cannot be compared.
import { relative } from "node:path";
import { isUsersFile, originalPath } from "../core/paths.ts";
import { namedPaths } from "../engine/protocol.ts";
import { MISSING_STATE, sha256FromState, WHOLE_TREE } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** What gives a run's verdicts and scores. A built-in problem's rules are the same in every release. */
export interface Judge {
  /** The settings and fingerprints that decide verdicts, as JSON. */
  rules: string;
  /**
   * The digests, by path, of the checker's operands and of the user's files that the checker and the problem read.
   * Two runs of the same judge may have read different files, so only the files that both have are compared.
   */
  files: Map<string, string>;
}

export function describeJudge(record: RunRecord): Judge {
  const { checker, interactor, problem, tokens, scoring, project } = record.plan;
  const rules = JSON.stringify([
    checker?.protocol,
    checker?.fingerprint,
    problem.kind === "module" && problem.fingerprint,
    tokens ?? {},
    // Treating a score of 0 as a rejection changes no other score and shows in the verdicts, so it is left out.
    { ...scoring, invalid: scoring?.invalid || undefined },
    ...(interactor ? [interactor.protocol, interactor.fingerprint] : []),
  ]);
  const sets = record
    .readSets()
    .flatMap(({ reader, sets }) => (reader === "solver" || reader === "oracle" ? [] : [...sets]));
  const read = record.files.inputsIn(sets);
  const named = [checker, interactor].flatMap((judge) => (judge ? namedPaths(judge) : []));
  const { judgeFiles } = record.start;
  const unobserved = judgeFiles && read.some(([path]) => path === WHOLE_TREE[0]) && new Set(judgeFiles);
  const isRelevant = (path: string): boolean =>
    named.includes(path) || (isUsersFile(project, path) && (!unobserved || unobserved.has(relative(project, path))));
  const files = read
    .filter(([path, state]) => isRelevant(path) && (sha256FromState(state) || state === MISSING_STATE))
    .map(([path, state]): [string, string] => [relative(project, originalPath(path)), sha256FromState(state) ?? state]);
  return { rules, files: new Map(files) };
}

/** Finds the first file of which the two judges read different versions. */
export const differingFile = (a: Judge, b: Judge): string | undefined =>
  [...a.files].find(([path, state]) => (b.files.get(path) ?? state) !== state)?.[0];

/** Compares each judge with the files of all the judges before it, since neighbours may have no file in common. */
export function areSameJudges(judges: Judge[]): boolean {
  const merged: Judge = { rules: judges[0]?.rules, files: new Map() };
  return judges.every((judge) => {
    const isSame = judge.rules === merged.rules && differingFile(judge, merged) === undefined;
    for (const [path, state] of judge.files) merged.files.set(path, state);
    return isSame;
  });
}

/** Describing a judge reads every result, and a breakdown asks once for each of its rows. */
const describedJudges = new WeakMap<RunRecord, Judge>();

export function haveSameJudge(a: RunRecord, b: RunRecord): boolean {
  if (a === b) return true;
  for (const record of [a, b]) if (!describedJudges.has(record)) describedJudges.set(record, describeJudge(record));
  return areSameJudges([a, b].map((record) => describedJudges.get(record) as Judge));
}
