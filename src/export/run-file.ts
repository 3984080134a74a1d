// run.json: how a run was made, with the files that its programs were and what built them. It is for people and their
// scripts. solvepool itself reads only the journal.

import { getOrAdd } from "../core/lists.ts";
import { isWithin, originalPath } from "../core/paths.ts";
import { jsonText, shellLine } from "../core/words.ts";
import {
  baseSolverLabel,
  type CheckerSpec,
  listCodeParts,
  oracleSpec,
  partEntryFile,
  type SolverSpec,
  scoringProgram,
} from "../engine/protocol.ts";
import { decodeRanges, sha256FromState, UNKNOWN_STATE } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";

interface Provenance {
  path?: string;
  sha256?: string;
  /** The compiler's command, with its flags. */
  compiler?: string;
  /** What the compiler or the interpreter says of itself. */
  toolVersion?: string;
}

export function partProvenance(part: SolverSpec | CheckerSpec): Provenance {
  const { sha256, compiler, toolName } = part;
  return { path: partEntryFile(part), sha256, compiler: compiler && shellLine(compiler), toolVersion: toolName };
}

/** run.json lists no more sources than these. The journal has them all. */
const MOST_SOURCES = 1000;

/** The files of the project that were read. A file without a solver is the checker's, the oracle's or the problem's. */
export function sourceFiles(record: RunRecord): { path: string; sha256?: string; solver?: string }[] {
  const sources = record.readSets().flatMap(({ solver, sets }) =>
    record.files
      .inputsIn(sets)
      .filter(
        ([path, state]) =>
          isWithin(record.plan.project, originalPath(path)) && (sha256FromState(state) || state === UNKNOWN_STATE),
      )
      .map(([path, state]) => ({ path, sha256: sha256FromState(state), solver })),
  );
  return sources.slice(0, MOST_SOURCES);
}

interface StartedProgram {
  path: string;
  sha256?: string;
  /** The remote worker that started the program. */
  host?: string;
  /** Solvers' labels, and the names of the other parts. */
  usedBy: string[];
}

/** Every program that was started, also behind a wrapper or for a build. */
function startedPrograms(record: RunRecord): StartedProgram[] {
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
  if (start.jobs === undefined && start.submission === undefined) return [...programs.values()];
  // A compiled program is not in the file table, where its sources stand for it, so it is added here.
  for (const part of listCodeParts(plan, variants)) {
    const helper = (["checker", "interactor", "oracle"] as const).find((name) => part === plan[name]);
    const user = helper ?? baseSolverLabel(part as SolverSpec);
    if ("command" in part) add({ path: part.command.words[0], sha256: part.sha256 }, user);
  }
  for (const { reader, solver = reader, sets } of record.readSets()) {
    for (const number of decodeRanges(sets).filter((file) => files.programs.has(file))) {
      const [path, state] = files.files[number] ?? [];
      if (path) add({ path, sha256: sha256FromState(state) }, solver);
    }
  }
  return [...programs.values()];
}

const describeJudgeProgram = (spec: CheckerSpec | undefined): object | undefined =>
  spec && { protocol: spec.protocol, fingerprint: spec.fingerprint, ...partProvenance(spec) };

export function runFile(record: RunRecord): string {
  const { start, end, finished, variants, seeds, instances } = record;
  const { plan, tuning } = start;
  const oracle = oracleSpec(plan);
  const description = {
    format: start.format,
    command: start.command,
    commandLine: start.commandLine,
    earlierCommandLines: start.earlierCommandLines,
    note: record.request.note,
    cwd: plan.cwd,
    git: start.git && { commit: start.git.commit, dirty: start.git.dirty },
    versions: { solvepool: start.version, node: start.machine.node },
    machine: start.machine,
    workers: end?.workers ?? [],
    jobs: start.jobs ?? null,
    shard: start.shard && `${start.shard.index}/${start.shard.count}`,
    limits: { ...plan.limits, inputBytes: plan.inputBytes },
    problem: { id: plan.problem.id ?? null, fingerprint: plan.problem.fingerprint },
    checker: describeJudgeProgram(plan.checker) ?? null,
    interactor: describeJudgeProgram(plan.interactor),
    // A search lists only its start.
    solvers: (tuning ? variants.slice(0, 1) : variants).flatMap((spec) => {
      const { label, kind, fingerprint, params, revision } = spec;
      return seeds.map((seed) => ({
        label,
        kind,
        fingerprint,
        params,
        seed,
        commit: revision?.commit,
        ...(spec.kind === "program" && spec.settings),
        patterns: spec.patterns,
        ...partProvenance(spec),
      }));
    }),
    oracle: oracle && {
      label: oracle.label,
      kind: oracle.kind,
      fingerprint: oracle.fingerprint,
      ...partProvenance(oracle),
    },
    programs: startedPrograms(record),
    sources: sourceFiles(record),
    observed: start.environment && plan.observer !== undefined,
    assumedSame: start.assumedSame,
    noReference: scoringProgram(plan)?.ignoresReference,
    ...plan.tokens,
    invalidScore: plan.scoring?.invalid,
    failFast: start.failFast,
    patterns: plan.patterns,
    group: plan.group,
    objective: plan.objective,
    counter: plan.counter,
    tuning: tuning && {
      budget: tuning.budget,
      seed: tuning.seed,
      test: tuning.test.map((instance) => instances[instance]),
    },
    startedAt: start.startedAt,
    wallMs: end?.wallMs ?? null,
    finished,
  };
  return jsonText(description);
}
