// What a module host does with a user's module, operation by operation.
import { toText } from "../../core/bytes.ts";
import { InvalidInstanceError, SolvepoolError } from "../../core/errors.ts";
import { answerBytes, defaultAmong, defineProblem, type Problem } from "../../core/problem.ts";
import { shortened } from "../../core/words.ts";
import { generateAs, validateAs } from "../problems/local.ts";
import { noteOwnWaits, ownWaitedMs } from "../processes/watch.ts";
import { type AnySolver, timeCalls } from "../timing.ts";
import { importModule } from "./import-module.ts";
import type { Operation, Operations, ProblemOutline } from "./messages.ts";

type Reply<Name extends Operation> = [Operations[Name][1], ...Uint8Array[]];

export type Handlers = {
  [Name in Operation]: (request: Operations[Name][0], blobs: Uint8Array[]) => Reply<Name> | Promise<Reply<Name>>;
};

function solverIn({ solveBytes, default: solveText }: Record<string, unknown>): AnySolver {
  if (typeof solveBytes === "function") return (input) => answerBytes(solveBytes(input));
  if (typeof solveText === "function") return (input) => answerBytes(solveText(toText(input)));
  throw new SolvepoolError("it exports no solver: it needs a default function (string to string) or solveBytes");
}

function problemIn({ default: exported }: Record<string, unknown>): Problem {
  if ((exported as Problem | undefined)?.kind === "solvepool problem") return exported as Problem;
  const members = ["check", "solvers", "families", "validate"];
  if (typeof exported === "object" && exported !== null && members.some((member) => member in exported)) {
    return defineProblem(exported);
  }
  throw new SolvepoolError("it exports no problem: it needs `export default defineProblem({ … })`");
}

function outlineOf({ id, check, needsReference, shrink, solvers, families, sizes }: Problem): ProblemOutline {
  const names = { solvers: [...solvers.keys()], families: [...families.keys()] };
  return { id, hasChecker: check !== undefined, needsReference, shrinks: shrink !== undefined, sizes, ...names };
}

export function createHandlers(): Handlers {
  let solver: AnySolver | undefined;
  let problem = defineProblem({});
  let neighbours: Iterator<Uint8Array> | undefined;
  return {
    async load({ source, role }) {
      const exports = await importModule(source);
      if (role === "solver") solver = solverIn(exports);
      else problem = problemIn(exports);
      return [{ outline: outlineOf(problem) }];
    },
    async solve({ member, calls, outputBytes }, [input]) {
      const solve = member === undefined ? (solver ?? defaultAmong(problem.solvers)) : problem.solvers.get(member);
      if (!solve) throw new SolvepoolError(`the module has no solver ${member ?? "of its own"}`);
      // Each call has a buffer of its own, since a solver may change it.
      const inputs = Array.from({ length: calls }, () => Buffer.allocUnsafeSlow(input.length));
      for (const copy of inputs) copy.set(input);
      noteOwnWaits();
      const { answers, solveMs } = await timeCalls(solve, inputs);
      const waitedMs = ownWaitedMs(calls * solveMs) / calls || undefined;
      if (answers.some((answer) => answer.length > outputBytes)) return [{ solveMs, tooLong: true }];
      const distinct = answers.filter((answer, call) => call === 0 || Buffer.compare(answer, answers[0]) !== 0);
      return [{ solveMs, waitedMs }, ...distinct];
    },
    validate(_request, [bytes]) {
      const validation = validateAs(problem, bytes);
      if ("failure" in validation) throw new InvalidInstanceError(validation.failure.detail);
      const { input, n, inBounds } = validation;
      return input === bytes ? [{ n, inBounds }] : [{ n, inBounds }, input];
    },
    check(_request, [input, output, reference]) {
      if (!problem.check) throw new SolvepoolError("the module has no checker");
      const start = performance.now();
      const { verdict, detail } = problem.check(input, output, reference);
      return [{ verdict, detail: shortened(detail, 1000), checkMs: performance.now() - start }];
    },
    generate: (recipe) => [{}, generateAs(problem, recipe)],
    shrink(_request, [input]) {
      if (input) neighbours = problem.shrink?.(input)[Symbol.iterator]();
      const next = neighbours?.next();
      return next && !next.done ? [{}, next.value] : [{}];
    },
  };
}
