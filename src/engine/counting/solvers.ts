// Solvers whose output has the metric `instructions`. A program is counted from its start, with its descendants. A module
// or a built-in runs in a host process under callgrind, and only its calls are counted; host.ts is that end.
//
// The output has no time and no memory, since those would be valgrind's. The limits here only stop a runaway.

import { getOrAdd, sum } from "../../core/lists.ts";
import type { Limits } from "../../core/options.ts";
import { INSTRUCTIONS } from "../../core/result.ts";
import { GIB } from "../../core/units.ts";
import { compact } from "../../core/words.ts";
import type { Chunk, Counting } from "../items.ts";
import { heapFlag, hostStackBytes } from "../modules/host-process.ts";
import { COLLECTOR_NAME } from "../modules/messages.ts";
import { ModuleProcess } from "../modules/module-process.ts";
import { hostArguments } from "../package-files.ts";
import type { Solver, SolverOutput } from "../parts.ts";
import { failureFromExit, runnerFor } from "../processes/execute.ts";
import { type Launch, type Runner, stackBytesFor } from "../processes/runner.ts";
import type { Plan, SolverSpec } from "../protocol.ts";
import { hostedSolver, selectSolver } from "../solvers/module.ts";
import { programSolver } from "../solvers/program.ts";
import { Callgrind, type Counted, countUnfinished, type Dump } from "./callgrind.ts";
import { COUNTING_ENV, REPEATABLE_NODE_FLAGS, repeatableWords } from "./repeatable.ts";

const limitsUnderValgrind = ({ memoryBytes, outputBytes }: Limits, { timeoutMs }: Counting): Limits => ({
  timeoutMs,
  memoryBytes: 2 * memoryBytes + GIB,
  outputBytes,
});

const UNKNOWN_INSTRUCTION =
  "it runs an instruction that valgrind does not know, as with AVX-512; build it for an older processor, as with -march=x86-64-v3";

const UNFINISHED_PROCESS = "a process that it starts is killed or left running, so some of its work has no count";

const SLOW_CLOCK = { SOLVEPOOL_SLOW_CLOCK: "1" };

const preloadingSlowClock = ({ counter }: Plan, env: Record<string, string> = {}): Record<string, string> => ({
  ...env,
  LD_PRELOAD: compact(counter?.slowClock, env.LD_PRELOAD ?? process.env.LD_PRELOAD).join(":"),
});

const total = (dumps: Dump[]): number => sum(dumps.map(({ instructions }) => instructions));

/** `unfinished` is the number of the solver's processes that wrote no last dump. */
function countedOutput(output: SolverOutput, counted: Counted, count: number, unfinished: number): SolverOutput {
  let { failure } = output;
  if (counted.hasUnknownInstruction) failure = { kind: "crash", detail: UNKNOWN_INSTRUCTION };
  else if (failure) failure = { ...failure, detail: [failure.detail, ...counted.log].join("; valgrind: ") };
  else if (unfinished > 0 && count > 0) failure = { kind: "crash", detail: UNFINISHED_PROCESS };
  return { ...output, failure, solveMs: undefined, waitedMs: undefined, metrics: { [INSTRUCTIONS]: count } };
}

/** The program still gets the run's limits for its heap and its stack, so that it does what it did without valgrind. */
function countedProgram(spec: SolverSpec & { kind: "program" }, plan: Plan, tool: Callgrind, how: Counting): Solver {
  const limits = limitsUnderValgrind(plan.limits, how);
  let overrun: SolverOutput["failure"];
  const run = async (launch: Launch): ReturnType<Runner["run"]> => {
    const words = [...tool.prefix(stackBytesFor(launch.limits), how.slowly), ...repeatableWords(launch)];
    const env = {
      ...COUNTING_ENV,
      ...launch.env,
      ...(how.slowsClock && { ...preloadingSlowClock(plan, launch.env), ...SLOW_CLOCK }),
    };
    const exit = await runnerFor(plan).run({ ...launch, words, limits, env });
    overrun = failureFromExit(exit, limits, true, spec.command);
    return { ...exit, peakBytes: 0 };
  };
  const solver = programSolver(spec, plan, { run, close: () => {} });
  return {
    ...solver,
    async solve(instance, context) {
      const output = await solver.solve(instance, context);
      const counted = await tool.read();
      const { dumps } = counted;
      return countedOutput(
        { ...output, failure: overrun ?? output.failure },
        counted,
        total(dumps),
        1 + countUnfinished(dumps),
      );
    },
  };
}

/** The host marks by calling `os.getPriority`. The C function behind that does next to nothing, and has a symbol. */
const MARKER = "uv_os_getpriority";

const HOST_OPTIONS = [
  `--dump-before=${MARKER}`,
  // The optimiser normally has a thread to itself, so its work is no part of a call.
  "--toggle-collect=v8::internal::Compiler::CompileOptimized*",
  "--collect-atstart=yes",
  "--trace-children-skip=*/esbuild",
];

const HOST_FLAGS = [
  ...REPEATABLE_NODE_FLAGS,
  "--random-seed=1",
  // WebAssembly is optimised at once, since V8 would do that later on a thread, and it has none here.
  "--no-liftoff",
  // A function is compiled when it is hot itself, and not when enough of the host's own functions are.
  "--no-baseline-batch-compilation",
  // The host makes the full collections itself, between two calls.
  `--expose-gc-as=${COLLECTOR_NAME}`,
  "--initial-old-space-size=512",
  "--heap-growing-percent=10000",
];

/** The host marks twice before the calls and once after. What lies between the first two marks is the cost of a mark. */
function dumpsOfCalls(dumps: Dump[]): { calls: Dump[]; markCost: number } {
  const marks = dumps.flatMap(({ trigger }, at) => (trigger.endsWith(MARKER) ? at : []));
  if (marks.length < 3) return { calls: [], markCost: 0 };
  return { calls: dumps.slice(marks[1] + 1, marks[marks.length - 1] + 1), markCost: dumps[marks[1]].instructions };
}

function startHost(spec: SolverSpec, plan: Plan, tool: Callgrind, { slowly }: Counting): ModuleProcess {
  const { memoryBytes } = plan.limits;
  const stackBytes = hostStackBytes(memoryBytes);
  const words = [
    ...tool.prefix(stackBytes, slowly, ...HOST_OPTIONS),
    ...[process.execPath, heapFlag(memoryBytes), `--stack-size=${Math.floor((15 / 16 / 1024) * stackBytes)}`],
    ...HOST_FLAGS,
    ...hostArguments("counting-host"),
    ...(spec.kind === "builtin" ? [spec.problem, spec.name] : []),
  ];
  const source = spec.kind === "module" ? spec : { path: spec.label, translations: "", env: {} };
  const role = "member" in source && source.member !== undefined ? "problem" : "solver";
  const env = { ...COUNTING_ENV, ...preloadingSlowClock(plan, source.env) };
  return new ModuleProcess({ ...source, env }, role, plan, () => words);
}

/** A host lasts as long as this thread, which lasts for one generation of repeats. */
const hosts = new Map<string, ModuleProcess>();

function countedCalls(spec: SolverSpec, plan: Plan, tool: Callgrind, how: Counting): Solver {
  return {
    problem: spec.kind === "builtin" ? spec.problem : undefined,
    async solve(instance, context) {
      const { seed, calls = 1 } = context;
      const host = getOrAdd(hosts, `${spec.label} ${seed}`, () => startHost(spec, plan, tool, how));
      const selection = spec.kind === "module" ? selectSolver(spec, plan, seed) : {};
      const solver = hostedSolver(host, { ...selection, env: how.slowsClock ? SLOW_CLOCK : undefined });
      const limits = limitsUnderValgrind(plan.limits, how);
      const output = await solver.solve(instance, { ...context, calls, limits });
      const counted = await tool.read();
      const { calls: dumps, markCost } = dumpsOfCalls(counted.dumps);
      const count = dumps.length > 0 ? Math.ceil(Math.max(total(dumps) - markCost, 1) / calls) : 0;
      return countedOutput(output, counted, count, countUnfinished(dumps));
    },
  };
}

let threadsTool: Callgrind | undefined;

/** The chunk's solvers by variant index, to take the place of a pipeline's. Its items must run one by one. */
export function countingSolvers({ plan, variants }: Chunk, how: Counting): Map<number, Solver> {
  threadsTool ??= new Callgrind(`${plan.counter?.valgrind}`);
  const tool = threadsTool;
  return new Map(
    [...variants].map(([index, spec]) => [
      index,
      spec.kind === "program" ? countedProgram(spec, plan, tool, how) : countedCalls(spec, plan, tool, how),
    ]),
  );
}
