// Whether two runs were judged alike.
import { relative, resolve } from "node:path";
import { isWithin } from "../core/common-folder.ts";
import { MISSING, sha256In } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

/** What gives a run's verdicts and scores. A built-in problem's rules are the same in every release. */
export interface Judge {
  rules: string;
  /** The project's files that the checker and the problem read, and the checker's operands. Two runs may have only some in common. */
  files: Map<string, string>;
}

export function judgeOf(record: RunRecord): Judge {
  const { checker, problem, tokens, scoring, project, observer } = record.plan;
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
  const { words = [], cwd = project } = checker?.command ?? {};
  const operands = words.slice(1).map((word) => resolve(cwd, word));
  // Where nothing was observed, the read set has the solvers too.
  const isOwnSet = observer !== undefined || record.start.environment === undefined;
  const counts = (path: string): boolean => operands.includes(path) || (isOwnSet && isWithin(project, path));
  const files = record.files
    .inputsIn(sets)
    .filter(([path, state]) => counts(path) && (sha256In(state) || state === MISSING))
    .map(([path, state]): [string, string] => [relative(project, path), sha256In(state) ?? state]);
  return { rules, files: new Map(files) };
}

export const isSameJudge = (a: Judge, b: Judge): boolean =>
  a.rules === b.rules && [...a.files].every(([path, state]) => (b.files.get(path) ?? state) === state);

export const haveSameJudge = (a: RunRecord, b: RunRecord): boolean => a === b || isSameJudge(judgeOf(a), judgeOf(b));
