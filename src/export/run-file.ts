import { jsonText } from "../core/words.ts";
import { oracleOf } from "../engine/protocol.ts";
import type { RunRecord } from "../record/record.ts";
import { programsOf, provenanceOf, sourcesOf } from "./provenance.ts";

/** run.json: how the run was made, for people and their scripts. solvepool itself reads only the journal. */
export function runFile(record: RunRecord): string {
  const { start, end, finished, variants, seeds, instances } = record;
  const { plan, tuning } = start;
  const oracle = oracleOf(plan);
  const description = {
    format: start.format,
    command: start.command,
    commandLine: start.commandLine,
    earlierCommandLines: start.earlierCommandLines,
    cwd: plan.cwd,
    git: start.git,
    versions: { solvepool: start.version, node: start.machine.node },
    machine: start.machine,
    workers: end?.workers ?? [],
    jobs: start.jobs ?? null,
    limits: { ...plan.limits, inputBytes: plan.inputBytes },
    problem: { id: plan.problem.id ?? null, fingerprint: plan.problem.fingerprint },
    checker: plan.checker
      ? { protocol: plan.checker.protocol, fingerprint: plan.checker.fingerprint, ...provenanceOf(plan.checker) }
      : null,
    // Of a search, only the start.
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
        ...provenanceOf(spec),
      }));
    }),
    oracle: oracle && {
      label: oracle.label,
      kind: oracle.kind,
      fingerprint: oracle.fingerprint,
      ...provenanceOf(oracle),
    },
    programs: programsOf(record),
    sources: sourcesOf(record),
    observed: start.environment && plan.observer !== undefined,
    assumedSame: start.assumedSame,
    noReference: plan.checker?.ignoresReference,
    ...plan.tokens,
    invalidScore: plan.scoring?.invalid,
    failFast: start.failFast,
    patterns: plan.patterns,
    group: plan.group,
    objective: plan.objective,
    tuning: tuning && { budget: tuning.budget, seed: tuning.seed, test: tuning.test.map((at) => instances[at]) },
    startedAt: start.startedAt,
    wallMs: end?.wallMs ?? null,
    finished,
  };
  return jsonText(description);
}
