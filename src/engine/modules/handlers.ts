// The operations that a module's host carries out on the user's module: load, solve, check and the rest.

import { toText } from "../../core/bytes.ts";
import { InvalidInstanceError, SolvepoolError } from "../../core/errors.ts";
import {
  answerBytes,
  attachedMetrics,
  defaultChoice,
  defineProblem,
  type Problem,
  type Variant,
} from "../../core/problem.ts";
import type { Awaitable } from "../../core/promises.ts";
import type { Metrics } from "../../core/verdict.ts";
import { shortened } from "../../core/words.ts";
import { generateWithProblem, validateWithProblem } from "../problems/local.ts";
import { beginWaitMeasure, endWaitMeasure } from "../processes/watch.ts";
import { type AnySolver, type Timed, timeCalls } from "../solvers/local.ts";
import type { Frame } from "./frames.ts";
import { importModule } from "./import-module.ts";
import type { Operation, Operations, ProblemOutline } from "./messages.ts";
import { Profiler, waitForDebugger } from "./profiler.ts";
import { Usage } from "./usage.ts";

interface HandlerReply<Name extends Operation = Operation> {
  head: { reply: Operations[Name][1] };
  times: Frame["times"];
  blobs: Uint8Array[];
}

export type Handlers = {
  [Name in Operation]: (request: Operations[Name][0], blobs: Uint8Array[]) => Awaitable<HandlerReply<Name>>;
};

/** One shared object, since a head that is the same as the last is not sent again. */
const EMPTY_HEAD = { reply: {} };

function replyWith<Reply>(
  reply: Reply,
  ...blobs: Uint8Array[]
): Omit<HandlerReply, "head"> & { head: { reply: Reply } } {
  return { head: { reply }, times: [0, 0], blobs };
}

function findSolver({ solveBytes, default: solveText }: Record<string, unknown>): {
  solve: (input: Uint8Array, ...variant: [Variant?]) => ReturnType<AnySolver>;
  takesText: boolean;
} {
  if (typeof solveBytes === "function")
    return { solve: (input, ...variant) => answerBytes(solveBytes(input, ...variant)), takesText: false };
  if (typeof solveText === "function")
    return { solve: (input, ...variant) => answerBytes(solveText(toText(input), ...variant)), takesText: true };
  throw new SolvepoolError("it exports no solver: it needs a default function (string to string) or solveBytes");
}

/** Copies an input to a buffer of its own, since a solver may change it or use the whole buffer behind it. */
export function copyInput(input: Uint8Array): Uint8Array {
  const copy = Buffer.allocUnsafeSlow(input.length);
  copy.set(input);
  return copy;
}

/** One input for each call. The last call may get the original, if that fills its buffer. */
function inputsFor(input: Uint8Array, calls: number, takesText: boolean): Uint8Array[] {
  const inputs: Uint8Array[] = [];
  for (let left = calls; left > 0; left--) {
    const needsNoCopy = takesText || (left === 1 && input.length === input.buffer.byteLength);
    inputs.push(needsNoCopy ? input : copyInput(input));
  }
  return inputs;
}

function solveReply(
  { answers, solveMs }: Timed,
  outputBytes: number,
  usage: Metrics | undefined,
): HandlerReply<"solve"> {
  const calls = answers.length;
  const times: Frame["times"] = [solveMs, endWaitMeasure(calls * solveMs, true) / calls];
  const distinct: Uint8Array[] = [];
  for (let call = 0; call < calls; call++) {
    if (answers[call].length > outputBytes) return { ...replyWith({ tooLong: true }), times };
    if (call === 0 || Buffer.compare(answers[call], answers[0]) !== 0) distinct.push(answers[call]);
  }
  const metrics = attachedMetrics(answers[0]);
  return { head: metrics || usage ? { reply: { metrics, usage } } : EMPTY_HEAD, times, blobs: distinct };
}

function findProblem({ default: exported }: Record<string, unknown>): Problem {
  if ((exported as Problem | undefined)?.kind === "solvepool problem") return exported as Problem;
  const members = ["check", "checker", "solvers", "families", "validate"];
  if (typeof exported === "object" && exported !== null && members.some((member) => member in exported)) {
    return defineProblem(exported);
  }
  throw new SolvepoolError("it exports no problem: it needs `export default defineProblem({ … })`");
}

function outlineProblem(problem: Problem): ProblemOutline {
  const { id, needsReference, objective, sizes, check, shrink, solvers, families } = problem;
  const names = { solvers: [...solvers.keys()], families: [...families.keys()] };
  return { id, needsReference, objective, sizes, hasChecker: !!check, shrinks: !!shrink, ...names };
}

/** A counting host has its own way to load a solver and to call it. */
export function createHandlers({
  loadExports = importModule,
  makeInputs = inputsFor,
  makeCalls = timeCalls,
} = {}): Handlers {
  let moduleSolver: ReturnType<typeof findSolver> | undefined;
  let problem = defineProblem({});
  let neighbours: Iterator<Uint8Array> | undefined;
  let usage: Usage | undefined;
  let profiler: Profiler | undefined;
  return {
    async load({ source, role }) {
      if (source.inspect) waitForDebugger();
      profiler = new Profiler(source.translations);
      const exports = await loadExports(source);
      if (role === "solver") moduleSolver = findSolver(exports);
      else problem = findProblem(exports);
      return replyWith({ outline: outlineProblem(problem) });
    },
    solve({ member, calls, outputBytes, variant, isRepeat, needsUsage, profileAs }, blobs) {
      const solve =
        member === undefined ? (moduleSolver?.solve ?? defaultChoice(problem.solvers)) : problem.solvers.get(member);
      if (!solve) throw new SolvepoolError(`the module has no solver ${member ?? "of its own"}`);
      const inputs = makeInputs(blobs[0], calls, moduleSolver?.takesText === true);
      if (profileAs !== undefined) profiler?.startProfiling(profileAs);
      beginWaitMeasure(isRepeat);
      // Usage is not measured under the profiler, whose thread would add to the processor time.
      if (!isRepeat && profileAs === undefined) usage ??= new Usage();
      const meter = isRepeat ? undefined : usage;
      meter?.begin(needsUsage);
      const finish = (timedCalls: Timed): HandlerReply<"solve"> =>
        solveReply(timedCalls, outputBytes, meter?.end(timedCalls.solveMs));
      const timed = makeCalls(
        variant ? (input) => solve(input, { ...variant, params: { ...variant.params } }) : solve,
        inputs,
      );
      return timed instanceof Promise ? timed.then(finish) : finish(timed);
    },
    flush() {
      profiler?.flush();
      return replyWith({});
    },
    validate(_request, [bytes]) {
      const validation = validateWithProblem(problem, bytes);
      if ("failure" in validation) throw new InvalidInstanceError(validation.failure.detail);
      const { input, n, inBounds } = validation;
      return input === bytes ? replyWith({ n, inBounds }) : replyWith({ n, inBounds }, input);
    },
    check(_request, [input, output, reference]) {
      if (!problem.check) throw new SolvepoolError("the module has no checker");
      const start = performance.now();
      const { verdict, detail, metrics } = problem.check(input, output, reference);
      return {
        ...replyWith({ verdict, detail: shortened(detail, 1000), metrics }),
        times: [performance.now() - start, 0],
      };
    },
    generate: (recipe) => replyWith({}, generateWithProblem(problem, recipe)),
    shrink(_request, [input]) {
      if (input) neighbours = problem.shrink?.(input)[Symbol.iterator]();
      const next = neighbours?.next();
      return next && !next.done ? replyWith({}, next.value) : replyWith({});
    },
  };
}
