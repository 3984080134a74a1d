// The way of an instance through a pipeline, to one result for each solver. Every command and the library come here.

import { performance } from "node:perf_hooks";
import { sameBytes } from "../core/bytes.ts";
import { checksumOfFiles } from "../core/digest.ts";
import { NO_VARIANT, type Notes, type Reader, type Result, UNKNOWN_PROBLEM } from "../core/result.ts";
import { type Awaitable, runSteps, type Steps, waitFor } from "../core/steps.ts";
import { type Finding, isSuccess } from "../core/verdict.ts";
import { digestOfTokens } from "./checkers/tokens.ts";
import { digestsOf, paysForDigests } from "./input-digests.ts";
import { type Content, type Item, type OracleReply, stampOf } from "./items.ts";
import { cutLog, type Logs } from "./logs.ts";
import { clashOfThread } from "./observing/observed.ts";
import type { Reads } from "./observing/reads.ts";
import type { Instance, Oracle, Pipeline, SolveContext, Solver, SolverOutput, Validation } from "./parts.ts";
import type { SolverPatterns } from "./protocol.ts";
import { notesOf, type Reading, readOutput, readSize, resultOfReference } from "./reading.ts";
import { findingOf, withFilesOf } from "./solvers/earlier.ts";
import { readCompanions } from "./sources/read.ts";
import type { StateCheck } from "./state-check.ts";
import { isTooLate, type Turns } from "./turns.ts";
import * as rules from "./verdict-rules.ts";

/** An item with its files read. */
export interface TestCase {
  item: Pick<Item, "instance" | "testGroup" | "oracle" | "isLast">;
  variants: number[];
  context: SolveContext;
  oracleFirst?: boolean;
  content: Content;
  reference?: Content;
  /** Whether the checker is to judge the reference answer too. */
  checkReference?: boolean;
  /** An unchecked answer up to this size gets a digest. */
  digestUpTo?: number;
  /** Whether the instance gets a digest however quick its task is. */
  digestsAll?: boolean;
  /** Where other instances are on their way through the pipeline too. */
  turns?: Turns;
}

export interface Outcome {
  result: Result;
  /** The answer that the verdict is about. It is valid until the next task starts. */
  answer?: Uint8Array;
  /** What a failed part threw, where it ran in this thread. */
  cause?: unknown;
  logs?: Logs;
  waitedMs?: number;
  isUsedProcess?: boolean;
  reads?: Partial<Record<Reader, Reads>>;
}

export interface Listener {
  onOutcome(outcome: Outcome): void;
  onOracle?(reply: OracleReply, reads: Reads | undefined): void;
  /** Asked between two solvers. */
  wantsPause(): boolean;
}

type Assessment = Pick<Outcome, "answer" | "cause"> & { finding: Finding; checkMs?: number; reads?: Reads };

const EMPTY = new Uint8Array(0);

class Tasks {
  private readonly context: SolveContext;
  private reference: Uint8Array | undefined;
  private feasibility: { proof: Finding | undefined } | undefined;
  private referenceNotes: Notes | undefined;
  private digests: Notes | undefined;
  /** Where the oracle was asked, now or before. */
  private asked: { ms: number; fault: Finding | undefined } | undefined;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly test: TestCase,
  ) {
    const { oracle } = test.item;
    if (oracle) this.asked = { ms: 0, fault: oracle === "answered" ? undefined : oracle };
    this.context = test.context;
    this.reference = test.reference?.bytes;
  }

  *run(listener: Listener): Steps<number[]> {
    const { solvers, checker } = this.pipeline;
    const chosen = this.test.variants;
    const oracle =
      this.test.reference || this.asked || checker.reference === "unused" ? undefined : this.pipeline.oracle;
    const early = oracle || this.test.turns ? undefined : this.solveIfClean(chosen);
    const instance = early?.instance ?? this.proveIfClean() ?? (yield* waitFor(this.validate()));
    if ("failure" in instance) {
      const finding = rules.ofValidator(instance.failure);
      const result = this.resultOf({ problem: instance.problem }, NO_VARIANT, finding);
      listener.onOutcome({ result, cause: instance.failure.cause, reads: { problem: this.pipeline.reads?.() } });
      return [];
    }
    const sizePattern = this.pipeline.patterns?.size;
    if (sizePattern) instance.n = readSize(instance.input, sizePattern, this.context.path);
    const takers = chosen.filter((variant) => (solvers.get(variant)?.problem ?? instance.problem) === instance.problem);
    if (oracle && takers.length > 0 && !(yield* this.askOracle(oracle, instance, listener))) return takers;
    if (oracle && this.reference && this.test.oracleFirst) return takers;
    for (let turn = 0; turn < takers.length; turn++) {
      if (turn > 0 && !oracle && listener.wantsPause()) return takers.slice(turn);
      const outcome = yield* this.runTask(instance, takers[turn], turn === 0 ? early?.output : undefined);
      if (!outcome) return takers.slice(turn);
      const check = solvers.get(takers[turn])?.stateCheck;
      listener.onOutcome(check ? yield* this.asIfAlone(instance, outcome, check) : outcome);
    }
    return [];
  }

  private asIfAlone(instance: Instance, first: Outcome, check: StateCheck): Steps<Outcome> {
    return check.asIfAlone(first, this.context, this.test.item.isLast === true, () => {
      const fresh: SolveContext = { ...this.context, process: "fresh", startBy: undefined };
      return this.runTask(instance, first.result.variant, undefined, fresh) as Steps<Outcome>;
    });
  }

  /** Where the first solver validates as it parses, a clean file is read only once. */
  private solveIfClean(chosen: number[]): { instance: Instance; output: SolverOutput } | undefined {
    const { content } = this.test;
    for (let at = 0; at < chosen.length; at++) {
      const solver = this.pipeline.solvers.get(chosen[at]);
      if (!solver?.solveIfClean || !content.bytes) break;
      const early = solver.solveIfClean(content.bytes, this.context);
      if (early) return early;
    }
    return undefined;
  }

  /** Likewise where the default solver is to be asked first in any case. */
  private proveIfClean(): Instance | undefined {
    const { provesQuickly, defaultSolver, limits, solvers } = this.pipeline;
    const { content, variants } = this.test;
    const asked = provesQuickly && content.bytes && variants.some((index) => !solvers.get(index)?.proves);
    const early = asked ? defaultSolver?.solveIfClean?.(content.bytes, { limits }) : undefined;
    if (early) this.feasibility = { proof: rules.ofDefaultSolver(early.output) };
    return early?.instance;
  }

  private validate(): Awaitable<Validation> {
    const { content } = this.test;
    if (content.bytes) return this.pipeline.validator(content.bytes, this.pipeline.limits);
    return { problem: UNKNOWN_PROBLEM, failure: { kind: "invalid", detail: content.refusal } };
  }

  /** False when it declined. Once it has answered, the solvers follow however late it is, or its work would be lost. */
  private *askOracle(oracle: Oracle, instance: Instance, listener: Listener): Steps<boolean> {
    const { solver, limits, mayFail } = oracle;
    if ((solver.problem ?? instance.problem) !== instance.problem) return true;
    const { path, startBy, companions, testGroup } = this.context;
    let output = yield* this.solve(solver, instance, { limits, path, startBy, companions, testGroup });
    if (output.declined) return false;
    const { stateCheck } = solver;
    if (stateCheck && output.isUsedProcess && (stateCheck.isDue({ limits }) || output.failure)) {
      const [used = EMPTY] = output.answers;
      output = yield* this.solve(solver, instance, { limits, process: "fresh" });
      stateCheck.keepsState ||= !clashOfThread() && !sameBytes(used, output.answers[0] ?? EMPTY);
    }
    const fault = rules.ofOracle(oracle, output);
    this.reference = fault ? undefined : new Uint8Array(output.answers[0]);
    this.context.startBy = undefined;
    this.asked = { ms: output.solveMs ?? 0, fault: mayFail ? undefined : fault };
    if (this.reference) listener.onOracle?.({ answer: this.reference }, output.reads);
    else if (this.asked.fault) listener.onOracle?.({ fault: this.asked.fault }, output.reads);
    return true;
  }

  private *solve(solver: Solver, instance: Instance, context: SolveContext): Steps<SolverOutput> {
    const { turns } = this.test;
    const turn = turns?.take(solver.queue);
    if (turn) yield turn;
    const declined = turn && isTooLate(context.startBy);
    const output = declined ? { answers: [], declined } : yield* waitFor(solver.solve(instance, context));
    turns?.give();
    return output;
  }

  /** Undefined when the solver declined. */
  private *runTask(
    instance: Instance,
    index: number,
    early: SolverOutput | undefined,
    context = this.context,
  ): Steps<Outcome | undefined> {
    const { solvers, limits, provesQuickly, checker, draw, ownPatterns, scoring } = this.pipeline;
    const patterns: SolverPatterns | undefined = ownPatterns?.get(index) ?? this.pipeline.patterns;
    const solver = solvers.get(index) as Solver;
    let proof = provesQuickly && !solver.proves ? yield* this.proveInfeasible(instance) : undefined;
    const output = proof ? { answers: [] } : (early ?? (yield* this.solve(solver, instance, context)));
    if (output.declined) return undefined;
    // While the checker has them, another instance may come to the solver, which then writes over its answers.
    const answers = checker.queue && !solver.queue ? output.answers.map((own) => new Uint8Array(own)) : output.answers;
    const reading = !proof && (patterns || output.reported) ? readOutput(patterns ?? {}, output) : undefined;
    const settled = proof ?? this.withoutChecker(solver, output, patterns, reading);
    const judged = settled
      ? this.settledAs(settled, solver, output, answers)
      : yield* this.check(instance, answers, reading?.result, patterns);
    const reads = { solver: output.reads, checker: judged.reads, problem: this.pipeline.reads?.() };
    const late = output.isCutOff && rules.ofCutOff(judged.finding, reading, limits);
    const { finding: checked, checkMs, answer, cause }: Assessment = late ? { finding: late } : judged;
    const finding = scoring?.metric ? rules.ofScore(checked, reading?.metrics, scoring.metric, scoring) : checked;
    if (!output.earlier?.stands && rules.needsFeasibility(solver, finding))
      proof = yield* this.proveInfeasible(instance);

    const result = this.resultOf(instance, index, proof ?? finding);
    result.solveMs = output.solveMs && output.solveMs - (output.waitedMs ?? 0);
    result.checkMs = checkMs;
    const note = (notes: Notes): void => {
      result.notes = { ...result.notes, ...notes };
    };
    if (draw && !isSuccess(result.verdict) && !result.notes?.picture) note({ picture: draw(instance.input) });
    if (reading || output.metrics || finding.metrics || output.failure) note(notesOf(output, reading, finding));
    if (rules.wasStarved(solver, output, limits)) note({ starved: true });
    if (output.isCutOff) note({ cutOff: true });
    if (
      output.cores &&
      (result.verdict === "TLE" ? rules.metWallLimit(result, output, limits) : this.context.hasSecondTry === false)
    )
      note({ cores: output.cores });
    if (solver.getsCompanions && this.context.companions)
      note({ companionDigest: checksumOfFiles(this.context.companions) });
    const { content, reference, digestsAll } = this.test;
    if (
      digestsAll ||
      output.earlier ||
      paysForDigests(output.solveMs ?? (finding.verdict === "TLE" ? limits.timeoutMs : 0), content, reference)
    ) {
      this.digests ??= digestsOf(content, this.asked ? undefined : reference);
      note(this.digests);
    }
    if (this.asked) note(this.noteOracle());
    else if (reference) note(yield* this.noteReference(instance, reference));
    if (answer && result.verdict === "UNCHECKED" && answer.length <= (this.test.digestUpTo ?? -1))
      note({ answerDigest: digestOfTokens(answer, this.pipeline.tokens) });
    if (output.earlier) return { result: withFilesOf(output.earlier, result), reads };
    // What it printed is then a log.
    const logs = late ? { ...output.logs, stdout: cutLog(answers[0]) } : output.logs;
    return { result, answer, cause, logs, reads, waitedMs: output.waitedMs, isUsedProcess: output.isUsedProcess };
  }

  /** The verdict, where the checker is not needed for it. */
  private withoutChecker(
    solver: Solver,
    output: SolverOutput,
    patterns: SolverPatterns | undefined,
    reading: Reading | undefined,
  ): Finding | undefined {
    const { limits } = this.pipeline;
    if (reading?.trouble) return rules.ofSearch(reading.trouble);
    if (this.asked?.fault) return this.asked.fault;
    if (output.earlier?.stands) return findingOf(output.earlier.result);
    const fault = rules.ofSolver(solver, output, limits);
    return patterns?.result === undefined ? fault : rules.ofResult(reading?.result, fault, output.failure);
  }

  private settledAs(finding: Finding, solver: Solver, output: SolverOutput, answers: Uint8Array[]): Assessment {
    const { failure, earlier } = output;
    const checkMs = earlier?.stands ? earlier.result.checkMs : undefined;
    // An answer that came too late is none, even where the verdict is about something else.
    const isLate = rules.ofSolver(solver, output, this.pipeline.limits)?.verdict === "TLE";
    return { finding, checkMs, cause: failure?.cause, answer: isLate ? undefined : answers[0] };
  }

  /** Checks each answer, up to the first that is not accepted. A `result` is what is compared in its place. */
  private *check(
    instance: Instance,
    answers: Uint8Array[],
    result?: string,
    patterns?: SolverPatterns,
  ): Steps<Assessment> {
    const { checker } = this.pipeline;
    const { reference } = this;
    if (checker.reference === "required" && !reference) {
      return { finding: rules.withoutReference(this.test.reference), answer: answers[0] };
    }
    const source =
      checker.reference === "required" && result !== undefined ? (patterns?.reference ?? patterns?.result) : undefined;
    const context = {
      reference: source && reference ? resultOfReference(reference, source) : reference,
      testGroup: this.test.item.testGroup,
      limits: this.context.limits,
    };
    if (source && rules.settlesNothing(context.reference))
      return { finding: rules.withoutReference(undefined), answer: answers[0] };
    for (let call = 0; ; call++) {
      const start = performance.now();
      const pending = checker.check(instance, source ? Buffer.from(`${result}`) : answers[call], context);
      // Not through `waitFor`, whose cost would count as the checker's.
      const output = pending instanceof Promise ? yield* waitFor(pending) : pending;
      const checkMs = ("checkMs" in output ? output.checkMs : undefined) ?? performance.now() - start;
      const finding = rules.ofChecker(output, this.pipeline.scoring);
      if (isSuccess(finding.verdict) && call + 1 < answers.length) continue;
      const cause = "failure" in output ? output.failure.cause : undefined;
      return { finding, checkMs, answer: answers[call], cause, reads: output.reads };
    }
  }

  private *proveInfeasible(instance: Instance): Steps<Finding | undefined> {
    const { defaultSolver, limits } = this.pipeline;
    this.feasibility ??= {
      proof: defaultSolver && rules.ofDefaultSolver(yield* waitFor(defaultSolver.solve(instance, { limits }))),
    };
    return this.feasibility.proof;
  }

  /** After the oracle's failure, the verdict does not rest on the solver's exit code. */
  private noteOracle(): Notes {
    if (this.asked?.fault) return { exitCode: undefined };
    return this.reference ? { oracleMs: this.asked?.ms } : {};
  }

  private *noteReference(instance: Instance, reference: Content): Steps<Notes> {
    if (this.referenceNotes) return this.referenceNotes;
    this.referenceNotes = { referenceStamp: stampOf(reference) };
    if (this.test.checkReference && this.pipeline.checker.reference !== "required") {
      const assessment = reference.bytes ? yield* this.check(instance, [reference.bytes]) : undefined;
      this.referenceNotes.reference = rules.ofReference(assessment?.finding);
    }
    return this.referenceNotes;
  }

  private resultOf(facts: Partial<Instance> & { problem: string }, variant: number, finding: Finding): Result {
    const { item, content } = this.test;
    const { verdict, detail, picture, objection } = finding;
    const blame = "generatorFailure" in content ? "generator" : finding.blame;
    const notes =
      isSuccess(verdict) && detail === "" ? undefined : { detail: detail || undefined, picture, blame, objection };
    return {
      instance: item.instance,
      variant,
      seed: variant === NO_VARIANT ? undefined : this.context.seed,
      problem: facts.problem,
      n: facts.n,
      bytes: content.size,
      modified: content.modified,
      inBounds: facts.inBounds,
      verdict,
      solveMs: undefined,
      checkMs: undefined,
      answered: false,
      notes: content.packedBytes === undefined ? notes : { ...notes, packedBytes: content.packedBytes },
    };
  }
}

/** Runs the tasks of one instance. Returns the variants that a pause has left. */
export function runTasks(pipeline: Pipeline, test: TestCase, listener: Listener): Steps<number[]> {
  return new Tasks(pipeline, test).run(listener);
}

export type Details = Pick<Item, "name" | "testGroup" | "companions"> & { reference?: Content };

/** Runs the first task alone. Undefined when no solver takes the instance's problem. */
export function runTask(pipeline: Pipeline, bytes: Uint8Array, details: Details = {}): Awaitable<Outcome | undefined> {
  const { name: path, testGroup, reference } = details;
  const context = {
    limits: pipeline.limits,
    path,
    testGroup,
    companions: details.companions && readCompanions(details.companions, { cwd: "." }),
  };
  const variants = [...pipeline.solvers.keys()];
  const test = { item: { instance: 0, testGroup }, variants, content: { bytes }, reference, context };
  let first: Outcome | undefined;
  const onOutcome = (outcome: Outcome): void => {
    first = outcome;
  };
  const done = runSteps(runTasks(pipeline, test, { onOutcome, wantsPause: () => true }));
  return done instanceof Promise ? done.then(() => first) : first;
}
