// Which files a run's programs were, and what built them.

import { isWithin } from "../core/common-folder.ts";
import { getOrAdd } from "../core/lists.ts";
import { shellLine } from "../core/words.ts";
import { type CheckerSpec, fileOf, oracleOf, type SolverSpec, solverOf } from "../engine/protocol.ts";
import { numbersIn, sha256In, UNKNOWN } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

export interface Provenance {
  path?: string;
  sha256?: string;
  /** With its flags. */
  compiler?: string;
  /** What the compiler or the interpreter says of itself. */
  toolVersion?: string;
}

export function provenanceOf(part: SolverSpec | CheckerSpec): Provenance {
  const { sha256, compiler, toolName } = part;
  return { path: fileOf(part), sha256, compiler: compiler && shellLine(compiler), toolVersion: toolName };
}

/** The journal has them all. */
const MOST_SOURCES = 1000;

/** The files of the project that were read. Those without a solver are the checker's, the oracle's or the problem's. */
export function sourcesOf(record: RunRecord): { path: string; sha256?: string; solver?: string }[] {
  const sources = record.readSets().flatMap(({ solver, sets }) =>
    record.files
      .versionsIn(...sets)
      .filter(([path, state]) => isWithin(record.plan.project, path) && (sha256In(state) || state === UNKNOWN))
      .map(([path, state]) => ({ path, sha256: sha256In(state), solver })),
  );
  return sources.slice(0, MOST_SOURCES);
}

/** All that was started, also behind a wrapper or for a build. `usedBy` has solvers' labels, and the other parts' names. */
export function programsOf(record: RunRecord): { path: string; sha256?: string; usedBy: string[] }[] {
  const { files, plan, variants } = record;
  const programs = new Map<string, { path: string; sha256?: string; usedBy: string[] }>();
  const add = (path: string, sha256: string | undefined, user: string): void => {
    const { usedBy } = getOrAdd(programs, path, () => ({ path, sha256, usedBy: [] as string[] }));
    if (!usedBy.includes(user)) usedBy.push(user);
  };
  const parts = [
    ...variants.map((spec) => [solverOf(spec), spec] as const),
    ["checker", plan.checker] as const,
    ["oracle", oracleOf(plan)] as const,
  ];
  // A build is not among the files, where its sources stand for it.
  for (const [user, part] of parts) if (part && "command" in part) add(part.command.words[0], part.sha256, user);
  for (const { reader, solver, sets } of record.readSets()) {
    const started = numbersIn(...sets).flatMap((number) => (files.programs.has(number) && [files.files[number]]) || []);
    for (const file of started) if (file) add(file[0], sha256In(file[1]), solver ?? reader);
  }
  return [...programs.values()];
}
