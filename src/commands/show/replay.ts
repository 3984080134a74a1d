// The command that runs one task of a run again.
import { isAbsolute, relative, resolve } from "node:path";
import { isFile } from "../../core/files.ts";
import { PROGRAM_OPTIONS, replayWords, type SolverChoice } from "../../core/options.ts";
import type { Result } from "../../core/result.ts";
import { asPath, shellLine } from "../../core/words.ts";
import { SEED_PLACEHOLDER, type SolverSpec } from "../../engine/protocol.ts";
import { isBuiltinId } from "../../problems/index.ts";
import type { RunRecord } from "../../record/record.ts";

/** These are about many tasks. The variant's own parameters, seed and revision take their place. */
const LEFT_OUT = {
  exclude: undefined,
  failFast: undefined,
  answers: undefined,
  minimize: undefined,
  maximize: undefined,
  best: undefined,
  bestColumn: undefined,
  params: undefined,
  seeds: undefined,
  ...{ commits: undefined, failSlower: undefined, failWorse: undefined, export: undefined, profile: undefined },
};

const NO_PROGRAM_FLAGS = Object.fromEntries(PROGRAM_OPTIONS.map(([key]) => [key, undefined]));

function choiceOf(spec: SolverSpec): Exclude<SolverChoice, string> {
  if (spec.revision) return spec.revision.choice;
  if (spec.kind === "builtin") return { solver: spec.name };
  return spec.kind === "module" ? { solver: spec.member ?? spec.path } : (spec.choice ?? { cmd: spec.label });
}

export function replayOf(
  { request, plan, instances, variants }: RunRecord,
  { instance, variant, seed }: Result,
): string {
  const spec = variants[variant] ?? variants[0];
  const choice = choiceOf(spec);
  // What a batch file names runs in that file's folder.
  const cwd = resolve(plan.cwd, ("cmd" in choice ? choice.cwd : (request.checkerCwd ?? request.oracleCwd)) ?? ".");
  const from = (path: string): string =>
    cwd === plan.cwd && !isAbsolute(path) ? path : relative(cwd, resolve(plan.cwd, path)) || ".";
  const isPath = (name: string | undefined): name is string =>
    name !== undefined && name !== "generic" && !isBuiltinId(name);
  const rebased = (line: string | undefined, home = plan.cwd): string | undefined =>
    home === cwd
      ? line
      : line?.replace(/[\w./+-]+/g, (word) => (isFile(resolve(home, word)) ? resolve(home, word) : word));
  const params = spec.params && Object.fromEntries(Object.entries(spec.params).map(([name, value]) => [name, [value]]));
  const isInFile = spec.kind === "program" || (spec.kind === "module" && spec.member === undefined);
  const own =
    "cmd" in choice
      ? { cmd: seed === undefined ? choice.cmd : choice.cmd.replaceAll(SEED_PLACEHOLDER, `${seed}`) }
      : { solver: isInFile ? from(choice.solver) : choice.solver };
  const words = replayWords({
    ...{ ...request, ...LEFT_OUT, ...(spec.kind === "program" ? spec.settings : {}) },
    against: spec.revision && [spec.revision.commit],
    problem: isPath(request.problem) ? from(request.problem) : request.problem,
    checker: rebased(request.checker, request.checkerCwd),
    oracle: rebased(request.oracle, request.oracleCwd),
    ...{ params, seeds: spec.kind === "module" && seed !== undefined ? `${seed}..${seed}` : undefined, solvers: [own] },
    ...(plan.scoring?.isCost && { minimize: request.minimize }),
    ...(spec.kind !== "program" && plan.oracle === undefined && NO_PROGRAM_FLAGS),
  });
  const line = shellLine(["solvepool", "run", asPath(from(instances[instance])), ...words]);
  return cwd === process.cwd() ? line : `(cd ${shellLine([cwd])} && ${line})`;
}
