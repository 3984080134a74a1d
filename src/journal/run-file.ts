import { join } from "node:path";
import { oracleOf } from "../engine/protocol.ts";
import { formatOf, RUN_FILE } from "./format.ts";
import type { RunRecord } from "./record.ts";
import { writeWhole } from "./whole-file.ts";

/** run.json: how the run was made, for people and their scripts. solvepool itself reads only the journal. */
export function writeRunFile(folder: string, { start, end, finished }: RunRecord): void {
  const { plan } = start;
  const oracle = oracleOf(plan);
  const description = {
    format: formatOf(start),
    command: start.command,
    commandLine: start.commandLine,
    cwd: plan.cwd,
    versions: { solvepool: start.version, node: start.machine.node },
    machine: start.machine,
    workers: end?.workers ?? [],
    jobs: start.jobs ?? null,
    limits: { ...plan.limits, inputBytes: plan.inputBytes },
    problem: { id: plan.problem.id ?? null, fingerprint: plan.problem.fingerprint },
    checker: plan.checker ? { protocol: plan.checker.protocol, fingerprint: plan.checker.fingerprint } : null,
    solvers: plan.solvers.map((solver) => {
      const { label, kind, fingerprint, params, seed } = solver;
      return { label, kind, fingerprint, params, seed, ...(solver.kind === "program" && solver.settings) };
    }),
    oracle: oracle && { label: oracle.label, kind: oracle.kind, fingerprint: oracle.fingerprint },
    ...plan.tokens,
    failFast: start.failFast,
    patterns: plan.patterns,
    objective: plan.objective,
    startedAt: start.startedAt,
    wallMs: end?.wallMs ?? null,
    finished,
  };
  writeWhole(join(folder, RUN_FILE), `${JSON.stringify(description, null, 2)}\n`);
}
