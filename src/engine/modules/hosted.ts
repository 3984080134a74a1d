// What a module host does with a user's module, operation by operation.

import { toText } from "../../core/bytes.ts";
import { InvalidInstanceError, SolvepoolError } from "../../core/errors.ts";
import {
  answerBytes,
  defaultAmong,
  defineProblem,
  type Problem,
  returnedMetricsOf,
  type Variant,
} from "../../core/problem.ts";
import type { Awaitable } from "../../core/promises.ts";
import type { Metrics } from "../../core/verdict.ts";
import { shortened } from "../../core/words.ts";
import { generateAs, validateAs } from "../problems/local.ts";
import { noteOwnWaits, ownWaitedMs } from "../processes/watch.ts";
import { type AnySolver, type Timed, timeCalls } from "../solvers/local.ts";
import type { Frame } from "./frames.ts";
import { importModule } from "./import-module.ts";
import type { Operation, Operations, ProblemOutline } from "./messages.ts";
import { Profiler, waitForDebugger } from "./profiler.ts";
import { Usage } from "./usage.ts";

export interface Done<Name extends Operation = Operation> {
  head: { reply: Operations[Name][1] };
  times: Frame["times"];
  blobs: Uint8Array[];
}

export type Handlers = {
  [Name in Operation]: (request: Operations[Name][0], blobs: Uint8Array[]) => Awaitable<Done<Name>>;
};

const NOTHING_TO_SAY = { reply: {} };

function done<Reply>(reply: Reply, ...blobs: Uint8Array[]): Omit<Done, "head"> & { head: { reply: Reply } } {
  return { head: { reply }, times: [0, 0], blobs };
}

function solverIn({ solveBytes, default: solveText }: Record<string, unknown>): {
  solve: (input: Uint8Array, ...variant: [Variant?]) => ReturnType<AnySolver>;
  takesText: boolean;
} {
  if (typeof solveBytes === "function")
    return { solve: (input, ...variant) => answerBytes(solveBytes(input, ...variant)), takesText: false };
  if (typeof solveText === "function")
    return { solve: (input, ...variant) => answerBytes(solveText(toText(input), ...variant)), takesText: true };
  throw new SolvepoolError("it exports no solver: it needs a default function (string to string) or solveBytes");
}

/** A solver may change its input, or take all of the buffer behind it. */
function ownCopy(input: Uint8Array): Uint8Array {
  const copy = Buffer.allocUnsafeSlow(input.length);
  copy.set(input);
  return copy;
}

/** One for each call. The last may have the input itself, where that fills its buffer. */
function inputsFor(input: Uint8Array, calls: number, takesText: boolean): Uint8Array[] {
  const inputs: Uint8Array[] = [];
  for (let left = calls; left > 0; left--) {
    const needsNoCopy = takesText || (left === 1 && input.length === input.buffer.byteLength);
    inputs.push(needsNoCopy ? input : ownCopy(input));
  }
  return inputs;
}

function solved({ answers, solveMs }: Timed, outputBytes: number, usage: Metrics | undefined): Done<"solve"> {
  const calls = answers.length;
  const times: Frame["times"] = [solveMs, ownWaitedMs(calls * solveMs, true) / calls];
  const distinct: Uint8Array[] = [];
  for (let call = 0; call < calls; call++) {
    if (answers[call].length > outputBytes) return { ...done({ tooLong: true }), times };
    if (call === 0 || Buffer.compare(answers[call], answers[0]) !== 0) distinct.push(answers[call]);
  }
  const metrics = returnedMetricsOf(answers[0]);
  return { head: metrics || usage ? { reply: { metrics, usage } } : NOTHING_TO_SAY, times, blobs: distinct };
}

function problemIn({ default: exported }: Record<string, unknown>): Problem {
  if ((exported as Problem | undefined)?.kind === "solvepool problem") return exported as Problem;
  const members = ["check", "checker", "solvers", "families", "validate"];
  if (typeof exported === "object" && exported !== null && members.some((member) => member in exported)) {
    return defineProblem(exported);
  }
  throw new SolvepoolError("it exports no problem: it needs `export default defineProblem({ … })`");
}

function outlineOf(problem: Problem): ProblemOutline {
  const { id, needsReference, objective, sizes, check, shrink, solvers, families } = problem;
  const names = { solvers: [...solvers.keys()], families: [...families.keys()] };
  return { id, needsReference, objective, sizes, hasChecker: !!check, shrinks: !!shrink, ...names };
}

export function createHandlers(): Handlers {
  let own: ReturnType<typeof solverIn> | undefined;
  let problem = defineProblem({});
  let neighbours: Iterator<Uint8Array> | undefined;
  let [usage, profiler]: [Usage?, Profiler?] = [];
  return {
    async load({ source, role }) {
      if (source.inspect) waitForDebugger();
      profiler = new Profiler(source.translations);
      const exports = await importModule(source);
      if (role === "solver") own = solverIn(exports);
      else problem = problemIn(exports);
      return done({ outline: outlineOf(problem) });
    },
    solve({ member, calls, outputBytes, variant, isRepeat, needsUsage, profileAs }, blobs) {
      const solve = member === undefined ? (own?.solve ?? defaultAmong(problem.solvers)) : problem.solvers.get(member);
      if (!solve) throw new SolvepoolError(`the module has no solver ${member ?? "of its own"}`);
      const inputs = inputsFor(blobs[0], calls, own?.takesText === true);
      if (profileAs !== undefined) profiler?.follow(profileAs);
      noteOwnWaits(isRepeat);
      // The profiler has a thread of its own, whose time would count.
      if (!isRepeat && profileAs === undefined) usage ??= new Usage();
      const meter = isRepeat ? undefined : usage;
      meter?.begin(needsUsage);
      const finish = (own: Timed): Done<"solve"> => solved(own, outputBytes, meter?.end(own.solveMs));
      const timed = timeCalls(
        variant ? (each) => solve(each, { ...variant, params: { ...variant.params } }) : solve,
        inputs,
      );
      return timed instanceof Promise ? timed.then(finish) : finish(timed);
    },
    flush() {
      profiler?.flush();
      return done({});
    },
    validate(_request, [bytes]) {
      const validation = validateAs(problem, bytes);
      if ("failure" in validation) throw new InvalidInstanceError(validation.failure.detail);
      const { input, n, inBounds } = validation;
      return input === bytes ? done({ n, inBounds }) : done({ n, inBounds }, input);
    },
    check(_request, [input, output, reference]) {
      if (!problem.check) throw new SolvepoolError("the module has no checker");
      const start = performance.now();
      const { verdict, detail, metrics } = problem.check(input, output, reference);
      return { ...done({ verdict, detail: shortened(detail, 1000), metrics }), times: [performance.now() - start, 0] };
    },
    generate: (recipe) => done({}, generateAs(problem, recipe)),
    shrink(_request, [input]) {
      if (input) neighbours = problem.shrink?.(input)[Symbol.iterator]();
      const next = neighbours?.next();
      return next && !next.done ? done({}, next.value) : done({});
    },
  };
}
