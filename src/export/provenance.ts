// Which files a run's programs were, and what built them.

import { isWithin } from "../core/common-folder.ts";
import { originalOf } from "../core/copy-paths.ts";
import { getOrAdd } from "../core/lists.ts";
import { shellLine } from "../core/words.ts";
import { type CheckerSpec, fileOf, partsOf, type SolverSpec, solverOf } from "../engine/protocol.ts";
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
      .inputsIn(sets)
      .filter(
        ([path, state]) => isWithin(record.plan.project, originalOf(path)) && (sha256In(state) || state === UNKNOWN),
      )
      .map(([path, state]) => ({ path, sha256: sha256In(state), solver })),
  );
  return sources.slice(0, MOST_SOURCES);
}

interface StartedProgram {
  path: string;
  sha256?: string;
  /** Of a remote worker. */
  host?: string;
  /** Solvers' labels, and the names of the other parts. */
  usedBy: string[];
}

/** All that was started, also behind a wrapper or for a build. */
export function programsOf(record: RunRecord): StartedProgram[] {
  const { files, plan, variants, start, end } = record;
  const programs = new Map<string, StartedProgram>();
  const add = (program: Omit<StartedProgram, "usedBy">, user: string): void => {
    const { usedBy } = getOrAdd(
      programs,
      `${program.host} ${program.path}`,
      (): StartedProgram => ({ ...program, usedBy: [] }),
    );
    if (!usedBy.includes(user)) usedBy.push(user);
  };
  for (const { user, ...program } of end?.remotePrograms ?? []) add(program, user);
  if (start.jobs === undefined) return [...programs.values()];
  // A build is not among the files, where its sources stand for it.
  for (const part of partsOf(plan, variants)) {
    const user = part === plan.checker ? "checker" : part === plan.oracle ? "oracle" : solverOf(part as SolverSpec);
    if ("command" in part) add({ path: part.command.words[0], sha256: part.sha256 }, user);
  }
  for (const { reader, solver = reader, sets } of record.readSets()) {
    for (const number of numbersIn(sets).filter((other) => files.programs.has(other))) {
      const [path, state] = files.files[number] ?? [];
      if (path) add({ path, sha256: sha256In(state) }, solver);
    }
  }
  return [...programs.values()];
}
