// `stress` from request to saved counterexample.

import type { Backend } from "../backends/backend.ts";
import { openBackend } from "../backends/open.ts";
import { runTrial } from "../backends/trial.ts";
import { toText } from "../core/bytes.ts";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { sum } from "../core/lists.ts";
import { usableCores } from "../core/machine.ts";
import { defaultOf, type OptionsOf } from "../core/options.ts";
import { unlessAborted } from "../core/promises.ts";
import type { Verdict } from "../core/verdict.ts";
import { counted, listed } from "../core/words.ts";
import { openProblem } from "../engine/open.ts";
import { type Plan, type SolverSpec, takesProblem } from "../engine/protocol.ts";
import { makePlan, type Planned } from "../plan/plan.ts";
import type { ChosenProblem } from "../plan/problem.ts";
import { ownSolvers } from "../plan/solvers.ts";
import { BUILTIN_IDS, recogniseProblem } from "../problems/index.ts";
import { failureHints } from "../report/warnings.ts";
import { chooseFamilies, generatorOf } from "../run/generate.ts";
import { requireRoomForFailure, saveFailure } from "../stress/failure-folder.ts";
import type { Tally } from "../stress/hunt.ts";
import { type Catch, type Stop, Stress } from "../stress/stress.ts";
import { detailsOf, nameOf, type Operand } from "./one-instance.ts";

export interface StressOptions extends OptionsOf<"stress"> {
  /** An instance to start from, in place of the hunt. */
  start?: Operand & { name: string };
  signal: AbortSignal;
  onStatus(status: string): void;
  onPlanned(): void;
}

export interface Counterexample {
  problem: string;
  solver: string;
  verdict: Verdict;
  detail: string;
  n: number | null;
  foundAtN: number | null;
  steps: number;
  shrinking: Stop;
  instance: string;
  answer: string | null;
  rightAnswer: string | null;
  file: string;
}

export interface StressReport {
  seed: number;
  tried: { problem: string; instances: number; sizes: Record<number, number> }[];
  failure: Counterexample | null;
  warnings: string[];
}

const RIGHT_ANSWER_MS = 3000;

/** The problems to hunt in, one after the other. */
function targetsOf({ plan, problem }: Planned, start: StressOptions["start"]): ChosenProblem[] {
  const { spec } = problem;
  if (spec.kind !== "builtin" || spec.id) return [problem];
  if (start) return [{ spec: { ...spec, id: tryTo(`use ${start.name}`, () => recogniseProblem(start.bytes)) } }];
  const ids = BUILTIN_IDS.filter((id) =>
    plan.solvers.some((solver) => solver.kind === "builtin" && solver.problem === id),
  );
  if (plan.solvers.every(({ kind }) => kind === "builtin")) return ids.map((id) => ({ spec: { ...spec, id } }));
  throw new SolvepoolError(`say with --problem what your solver is for: ${listed([...BUILTIN_IDS, "a module"], "or")}`);
}

async function rightAnswerOf(
  backend: Backend,
  plan: Plan,
  solver: SolverSpec | undefined,
  input: Uint8Array,
): Promise<string | null> {
  if (!solver) return null;
  const trial = await unlessAborted(
    runTrial(backend, { ...plan, solvers: [solver] }, input),
    AbortSignal.timeout(RIGHT_ANSWER_MS),
  );
  return trial?.answer && trial.result.verdict === "AC" ? toText(trial.answer) : null;
}

async function search(
  stress: Stress,
  target: ChosenProblem,
  options: StressOptions,
  report: StressReport,
): Promise<Catch | undefined> {
  const { start, maxN } = options;
  const { seed } = report;
  const problem = `${target.spec.id}`;
  if (start) {
    const outcome = await stress.fromInstance(start.bytes, { ...detailsOf(start.path, target), name: nameOf(start) });
    if (!Array.isArray(outcome)) return outcome;
    const unusable = outcome.find(({ verdict }) => verdict === "INVALID" || verdict === "INFEASIBLE");
    if (unusable)
      throw new SolvepoolError(
        `${start.name} is ${unusable.verdict}, so no solver is to blame: ${unusable.extras?.detail}`,
      );
    if (outcome.length === 0 && !options.signal.aborted)
      throw new SolvepoolError(`${start.name} is no instance of the solver's problem`);
    if (outcome.some(({ verdict }) => verdict === "UNCHECKED")) {
      throw new SolvepoolError(
        `${start.name} has neither a checker nor a reference answer, and the solver does not crash on it`,
      );
    }
    report.tried.push({ problem, instances: 1, sizes: { [outcome[0]?.n ?? 0]: 1 } });
    return undefined;
  }
  const { min, max } = generatorOf(target).sizes;
  if ((maxN ?? max) < min) throw new SolvepoolError(`--max-n must be at least ${min} for ${problem}`);
  const tally: Tally = { sizes: new Map(), unusable: 0, unchecked: 0 };
  const families = chooseFamilies(target, options.families ?? ["all"]);
  const caught = await stress.fromGenerated({ families, sizes: { min, max: Math.min(maxN ?? max, max) }, seed }, tally);
  report.tried.push({ problem, instances: sum(tally.sizes.values()), sizes: Object.fromEntries(tally.sizes) });
  if (!caught && tally.sizes.size === 0 && !options.signal.aborted) {
    const cause =
      tally.unusable > 0 ? "all that were generated are invalid, infeasible or out of bounds" : "give it more --time";
    throw new SolvepoolError(`no instance of ${problem} was tried: ${cause}`);
  }
  if (tally.unusable > 0)
    report.warnings.push(`${tally.unusable} generated instances were invalid, infeasible or out of bounds`);
  if (tally.unchecked > 0) {
    report.warnings.push(
      `${counted(tally.unchecked, "instance")} had no reference answer, since no solver of ${problem} gave one; ` +
        "unless a checker can do without, only crashes and exceeded limits can be found there",
    );
  }
  return caught;
}

export async function runStress(options: StressOptions): Promise<StressReport> {
  const { out, signal, onStatus, timeMs = defaultOf("timeMs", "stress") } = options;
  const seed = options.seed ?? Math.floor(Math.random() * 1e9);
  if (out !== undefined) requireRoomForFailure(out);
  const backend = await openBackend(options.jobs ?? usableCores());
  try {
    const planned = await makePlan({ ...options, cwd: process.cwd() }, ["default"]);
    const targets = targetsOf(planned, options.start);
    const report: StressReport = { seed, tried: [], failure: null, warnings: planned.warnings };
    options.onPlanned();
    for (const target of targets) {
      const problem = `${target.spec.id}`;
      const plan: Plan = {
        ...planned.plan,
        oracle: "default",
        problem: target.spec,
        solvers: planned.plan.solvers.filter((solver) => takesProblem(solver, problem)),
      };
      const parts = await openProblem(plan);
      const shrinks = target.outline?.shrinks ?? target.spec.kind === "builtin";
      const stress = new Stress({
        backend,
        plan,
        problem: parts,
        shrinks,
        timeMs: timeMs / targets.length,
        signal,
        onStatus,
      });
      const caught = await search(stress, target, options, report).finally(() => parts.close?.());
      if (!caught) continue;
      const { input, result, answer } = caught.best;
      report.warnings.push(...failureHints(plan, result));
      report.failure = {
        problem,
        solver: plan.solvers[result.solver]?.label ?? "",
        verdict: result.verdict,
        detail: result.extras?.detail ?? "",
        n: result.n ?? null,
        foundAtN: caught.found.result.n ?? null,
        steps: caught.steps,
        shrinking: caught.stop,
        file: saveFailure(input, out, seed),
        instance: toText(input),
        answer: answer ? toText(answer) : null,
        rightAnswer: await rightAnswerOf(backend, plan, ownSolvers(target)[0]?.[0], input),
      };
      break;
    }
    return report;
  } finally {
    await backend.close();
  }
}
