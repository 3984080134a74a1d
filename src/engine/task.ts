// The general pipeline takes one instance through its validator, perhaps an oracle, and then each solver and the
// checker. It can give any verdict. The bulk loop in bulk.ts is a short cut for tasks that end in a plain AC.

import { performance } from "node:perf_hooks";
import { sameBytes } from "../core/bytes.ts";
import { checksumFiles } from "../core/digest.ts";
import { NO_VARIANT, type Notes, type Reader, type Result, UNKNOWN_PROBLEM } from "../core/result.ts";
import { type Finding, isSuccess } from "../core/verdict.ts";
import { hashTokens } from "./checkers/tokens.ts";
import { type Extraction, extractReferenceResult, outputNotes, readOutput, readSize } from "./extraction.ts";
import { type Content, contentStamp, type Item, type OracleReply } from "./items.ts";
import { type Logs, truncateLog } from "./logs.ts";
import { currentClash } from "./observing/observed.ts";
import type { Reads } from "./observing/reads.ts";
import type {
  CheckContext,
  Instance,
  Oracle,
  Pipeline,
  Ruling,
  SolveContext,
  Solver,
  SolverOutput,
  Validation,
} from "./parts.ts";
import type { SolverPatterns } from "./protocol.ts";
import { storedFinding, withEarlierNotes } from "./solvers/earlier.ts";
import { inputDigests, isWorthDigesting, readCompanions } from "./sources/read.ts";
import * as rules from "./verdict-rules.ts";

/** An item with its files read. */
export interface TestCase {
  item: Pick<Item, "instance" | "testGroup" | "oracle" | "isLast" | "capMs">;
  context: SolveContext;
  content: Content;
  reference?: Content;
  /** Whether the checker is to judge the reference answer too. */
  checksReference?: boolean;
  /** An unchecked answer up to this size gets a digest. */
  digestsAnswersUpTo?: number;
  /** Whether the instance gets a digest however quick its task is. */
  digestsAll?: boolean;
}

export interface TaskOutcome {
  result: Result;
  /** The answer that the verdict is about. It is valid until the next task starts. */
  answer?: Uint8Array;
  logs?: Logs;
  waitedMs?: number;
  isUsedProcess?: boolean;
  /** The task had a dialogue that was too quick to record. */
  lacksDialogue?: boolean;
  reads?: Partial<Record<Reader, Reads>>;
}

/** A verdict with what it rests on. */
interface Assessment extends Pick<TaskOutcome, "answer" | "logs"> {
  finding: Finding;
  extraction?: Extraction;
  /** The checker's time, and the files that the checker read. */
  checkMs?: number;
  reads?: Reads;
}

const EMPTY = new Uint8Array(0);

/** Builds a result. The parts of `notes` are merged, and their undefined fields are left out. */
function buildResult(
  { item, content, context }: TestCase,
  facts: Partial<Instance> & { problem: string },
  variant: number,
  { verdict, detail, picture, objection, blame }: Finding,
  notes: (Notes | undefined)[] = [],
): Result {
  const { packedBytes } = content;
  const blamed = "generatorFailure" in content ? "generator" : blame;
  // The record finds failures by their notes, so every failure gets a notes object.
  let merged: Record<string, unknown> | undefined = isSuccess(verdict) ? undefined : {};
  for (const part of [{ detail: detail || undefined, picture, objection, blame: blamed, packedBytes }, ...notes])
    for (const name in part) {
      if (part[name as keyof typeof part] === undefined) continue;
      merged ??= {};
      merged[name] = part[name as keyof typeof part];
    }
  return {
    instance: item.instance,
    variant,
    seed: variant === NO_VARIANT ? undefined : context.seed,
    problem: facts.problem,
    n: facts.n,
    bytes: content.size,
    modified: content.modified,
    inBounds: facts.inBounds,
    verdict,
    solveMs: undefined,
    checkMs: undefined,
    answered: false,
    notes: merged,
  };
}

/** The tasks of one valid instance. They share its reference answer, and what is known of its feasibility. */
export class Tasks {
  private readonly context: SolveContext;
  private reference: Uint8Array | undefined;
  /** Set once the oracle has been asked, in this chunk or before. */
  private oracleCall: { ms: number; fault: Finding | undefined } | undefined;
  private infeasibility: { proof: Finding | undefined } | undefined;
  private referenceNotes: Notes | undefined;
  private digests: Notes | undefined;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly test: TestCase,
    private readonly instance: Instance,
  ) {
    const { oracle } = test.item;
    if (oracle) this.oracleCall = { ms: 0, fault: oracle === "answered" ? undefined : oracle };
    this.context = test.context;
    this.reference = test.reference?.bytes;
  }

  get hasReference(): boolean {
    return this.reference !== undefined;
  }

  get needsOracle(): boolean {
    const { oracle, checker } = this.pipeline;
    const lacksReference = !this.test.reference && !this.oracleCall && checker.reference !== "unused";
    return lacksReference && oracle !== undefined && this.takesProblem(oracle.solver);
  }

  runnableVariants(variants: number[]): number[] {
    return variants.filter((variant) => this.takesProblem(this.pipeline.solvers.get(variant)));
  }

  /** Asks the oracle for the reference answer. There is no `reply` if the oracle failed and `mayFail`. */
  async askOracle(): Promise<{ reply?: OracleReply; reads?: Reads }> {
    const oracle = this.pipeline.oracle as Oracle;
    const { solver, limits, mayFail } = oracle;
    const { path, startBy, companions, testGroup, hasConcurrentItems } = this.context;
    let output = await solver.solve(this.instance, {
      limits,
      path,
      startBy,
      companions,
      testGroup,
      hasConcurrentItems,
    });
    const { stateCheck } = solver;
    if (stateCheck && output.isUsedProcess && (stateCheck.needsFreshTry({ limits }) || output.failure)) {
      const [used = EMPTY] = output.answers;
      output = await solver.solve(this.instance, { limits, process: "fresh" });
      stateCheck.keepsState ||= !currentClash() && !sameBytes(used, output.answers[0] ?? EMPTY);
    }
    const fault = rules.oracleFault(oracle, output);
    this.reference = fault ? undefined : new Uint8Array(output.answers[0]);
    this.context.startBy = undefined;
    this.oracleCall = { ms: output.solveMs ?? 0, fault: mayFail ? undefined : fault };
    const reply = this.reference
      ? { answer: this.reference }
      : this.oracleCall.fault && { fault: this.oracleCall.fault };
    return { reply, reads: output.reads };
  }

  /** Runs one task. It may run a second time: a module's in a fresh process, and a failed dialogue to be recorded. */
  async run(variant: number): Promise<TaskOutcome> {
    const { context } = this;
    const first = await this.runOnce(variant, context);
    if (first.lacksDialogue && !isSuccess(first.result.verdict)) return this.addDialogue(variant, first);
    const stateCheck = this.pipeline.solvers.get(variant)?.stateCheck;
    const runFresh = (): Promise<TaskOutcome> =>
      this.runOnce(variant, { ...context, process: "fresh", startBy: undefined, answerBuffer: undefined });
    return stateCheck ? stateCheck.confirm(first, context, this.test.item.isLast === true, runFresh) : first;
  }

  /** The first run's verdict and figures stand, whatever the second gives. */
  private async addDialogue(variant: number, first: TaskOutcome): Promise<TaskOutcome> {
    const { verdict, notes } = first.result;
    if (notes?.starved || (verdict === "TLE" && this.test.item.capMs)) return first;
    const second = await this.runOnce(variant, { ...this.context, recording: "always" });
    const remark = `[the dialogue was too quick to record; this is a second run, which ended in ${second.result.verdict}]\n`;
    const dialogue = Buffer.concat([Buffer.from(remark), second.logs?.dialogue ?? EMPTY]);
    return { ...first, logs: { ...first.logs, dialogue } };
  }

  private checkContext(reference = this.reference): CheckContext {
    return { reference, testGroup: this.test.item.testGroup, limits: this.pipeline.limits };
  }

  private takesProblem(solver: Solver | undefined): boolean {
    return (solver?.problem ?? this.instance.problem) === this.instance.problem;
  }

  private async runOnce(variant: number, context: SolveContext): Promise<TaskOutcome> {
    const solver = this.pipeline.solvers.get(variant) as Solver;
    const isProvedFirst = !solver.proves && this.pipeline.provesFirst?.(this.instance);
    let proof = isProvedFirst ? await this.proveInfeasible() : undefined;
    const output: SolverOutput = proof
      ? { answers: [] }
      : await (this.pipeline.interactor?.run(solver, this.instance, context, this.checkContext()) ??
          solver.solve(this.instance, context));
    const assessment = proof ? { finding: proof } : await this.assess(variant, solver, output);
    if (!output.earlier?.stands && rules.needsFeasibility(solver, assessment.finding))
      proof = await this.proveInfeasible();
    if (this.test.reference && !this.oracleCall) this.referenceNotes ??= await this.checkReference(this.test.reference);
    return this.buildOutcome(variant, solver, output, assessment, proof ?? assessment.finding);
  }

  /** `final` is the assessment's finding, unless the instance has turned out to have no solution. */
  private buildOutcome(
    variant: number,
    solver: Solver,
    output: SolverOutput,
    assessment: Assessment,
    final: Finding,
  ): TaskOutcome {
    const { finding, extraction, answer, logs = output.logs } = assessment;
    const result = buildResult(this.test, this.instance, variant, final, [
      extraction || output.metrics || finding.metrics || output.failure
        ? outputNotes(output, extraction, finding)
        : undefined,
      this.runNotes(solver, output, final, answer),
      this.inputNotes(solver, output, finding),
      this.referenceNotes,
    ]);
    result.solveMs = output.solveMs && output.solveMs - (output.waitedMs ?? 0);
    result.checkMs = assessment.checkMs;
    // After the oracle's failure or an interactor's rejection, the verdict does not rest on the solver's exit code.
    const isOverruled = this.oracleCall?.fault || (output.ruling && (final.verdict === "WA" || final.verdict === "JE"));
    if (isOverruled && result.notes) result.notes.exitCode = undefined;
    const { earlier, ruling, waitedMs, isUsedProcess } = output;
    const reads = {
      solver: output.reads,
      checker: assessment.reads,
      interactor: ruling?.judged.reads,
      problem: this.pipeline.reads?.(),
    };
    if (earlier) return { result: withEarlierNotes(earlier, result), reads };
    const lacksDialogue = ruling?.isRecorded === false && this.context.recording === "unless quick";
    return { result, answer, logs, reads, waitedMs, isUsedProcess, lacksDialogue };
  }

  private async assess(variant: number, solver: Solver, output: SolverOutput): Promise<Assessment> {
    const { limits, scoring, patternsByVariant } = this.pipeline;
    const patterns: SolverPatterns | undefined = patternsByVariant?.get(variant) ?? this.pipeline.patterns;
    const extraction = patterns || output.reported ? readOutput(patterns ?? {}, output) : undefined;
    const assessment =
      output.ruling && !extraction?.searchError
        ? await this.assessDialogue(solver, output, output.ruling)
        : (this.assessWithoutChecker(solver, output, patterns, extraction) ??
          (await this.check(output.answers, extraction?.result, patterns)));
    const cutOffFinding = output.isCutOff && rules.cutOffFinding(assessment.finding, extraction, limits);
    // The output of a solver that was cut off is a log, and not an answer.
    if (cutOffFinding)
      return {
        finding: cutOffFinding,
        extraction,
        reads: assessment.reads,
        logs: { ...output.logs, stdout: truncateLog(output.answers[0]) },
      };
    if (scoring?.metric)
      assessment.finding = rules.applyInvalidScore(assessment.finding, extraction?.metrics, scoring.metric, scoring);
    assessment.extraction = extraction;
    return assessment;
  }

  /** If the run has a checker too, that judges what the interactor wrote after a dialogue that it accepted. */
  private async assessDialogue(solver: Solver, output: SolverOutput, ruling: Ruling): Promise<Assessment> {
    const { limits, scoring } = this.pipeline;
    const fault = rules.solverFault(solver, output, limits);
    const finding = rules.dialogueFinding(ruling, fault, scoring);
    const checkMs = "checkMs" in ruling.judged ? ruling.judged.checkMs : undefined;
    if (!isSuccess(finding.verdict) || ruling.isFinal) return { finding, checkMs, answer: output.answers[0] };
    const checked = await this.check(output.answers);
    const { metrics = finding.metrics, values = finding.values } = checked.finding;
    return {
      ...checked,
      finding: isSuccess(checked.finding.verdict) ? { ...checked.finding, metrics, values } : checked.finding,
      checkMs: (checkMs ?? 0) + (checked.checkMs ?? 0),
    };
  }

  /** Returns the verdict if it is known without the checker, and otherwise undefined. */
  private assessWithoutChecker(
    solver: Solver,
    output: SolverOutput,
    patterns: SolverPatterns | undefined,
    extraction: Extraction | undefined,
  ): Assessment | undefined {
    const { failure, earlier, answers } = output;
    const standing = earlier?.stands ? earlier.result : undefined;
    const fault = rules.solverFault(solver, output, this.pipeline.limits);
    const finding =
      (extraction?.searchError ? rules.searchFailureFinding(extraction.searchError) : this.oracleCall?.fault) ??
      (standing && storedFinding(standing)) ??
      (patterns?.result === undefined ? fault : rules.resultPatternFinding(extraction?.result, fault, failure));
    // A late answer is dropped, even if the verdict is about something else.
    const answer = fault?.verdict === "TLE" ? undefined : answers[0];
    return finding && { finding, answer, checkMs: standing?.checkMs };
  }

  /** Checks each answer, up to the first that is rejected. The token checker compares `result` instead, if given. */
  private async check(answers: Uint8Array[], result?: string, patterns?: SolverPatterns): Promise<Assessment> {
    const { checker, scoring } = this.pipeline;
    const comparesTokens = checker.reference === "required";
    if (comparesTokens && !this.reference)
      return { finding: rules.missingReferenceFinding(this.test.reference), answer: answers[0] };
    const source = comparesTokens && result !== undefined ? (patterns?.reference ?? patterns?.result) : undefined;
    const reference = source && this.reference ? extractReferenceResult(this.reference, source) : this.reference;
    if (source && rules.isGivenUpReference(reference))
      return { finding: rules.missingReferenceFinding(undefined), answer: answers[0] };
    const context = this.checkContext(reference);
    for (let call = 0; ; call++) {
      const start = performance.now();
      const pending = checker.check(this.instance, source ? Buffer.from(`${result}`) : answers[call], context);
      // Other items run during any `await`, so a synchronous checker is not awaited, or their time would count as its.
      const output = pending instanceof Promise ? await pending : pending;
      const checkMs = ("checkMs" in output ? output.checkMs : undefined) ?? performance.now() - start;
      const finding = rules.checkerFinding(output, scoring);
      if (isSuccess(finding.verdict) && call + 1 < answers.length) continue;
      return { finding, checkMs, answer: answers[call], reads: output.reads };
    }
  }

  private async proveInfeasible(): Promise<Finding | undefined> {
    const { defaultSolver, limits } = this.pipeline;
    this.infeasibility ??= {
      proof: defaultSolver && rules.infeasibilityFinding(await defaultSolver.solve(this.instance, { limits })),
    };
    return this.infeasibility.proof;
  }

  /** How the task ran, and what its answer looked like. */
  private runNotes(solver: Solver, output: SolverOutput, finding: Finding, answer: Uint8Array | undefined): Notes {
    const { limits, draw, tokens } = this.pipeline;
    const { verdict } = finding;
    const mayHaveLackedCores =
      verdict === "TLE" ? rules.metWallLimit(output, limits) : this.context.hasSecondTry === false;
    const needsDigest = answer && verdict === "UNCHECKED" && answer.length <= (this.test.digestsAnswersUpTo ?? -1);
    return {
      picture: isSuccess(verdict) || finding.picture ? undefined : draw?.(this.instance.input),
      starved: rules.wasStarved(solver, output, limits) || undefined,
      cutOff: output.isCutOff || undefined,
      cores: mayHaveLackedCores ? output.cores : undefined,
      answerDigest: needsDigest ? hashTokens(answer, tokens) : undefined,
      oracleMs: this.reference && this.oracleCall?.ms,
    };
  }

  /** The digests by which `--resume` knows the files that the task had. */
  private inputNotes(solver: Solver, output: SolverOutput, { verdict }: Finding): Notes | undefined {
    const { content, reference, digestsAll } = this.test;
    const taskMs = output.solveMs ?? (verdict === "TLE" ? this.pipeline.limits.timeoutMs : 0);
    const needsDigests = digestsAll || output.earlier || isWorthDigesting(taskMs, content, reference);
    if (needsDigests) this.digests ??= inputDigests(content, this.oracleCall ? undefined : reference);
    const digests = needsDigests ? this.digests : undefined;
    return solver.getsCompanions ? { ...digests, companionDigest: checksumFiles(this.context.companions) } : digests;
  }

  private async checkReference(reference: Content): Promise<Notes> {
    const referenceStamp = contentStamp(reference);
    if (!this.test.checksReference || this.pipeline.checker.reference === "required") return { referenceStamp };
    const assessment = reference.bytes && (await this.check([reference.bytes]));
    return { referenceStamp, reference: rules.rateReference(assessment?.finding) };
  }
}

/** Returns the instance's tasks. An unreadable or invalid instance has none, and gets its only outcome instead. */
export async function validateInstance(pipeline: Pipeline, test: TestCase): Promise<Tasks | TaskOutcome> {
  const { content, context } = test;
  const validation: Validation = content.bytes
    ? await pipeline.validator(content.bytes, pipeline.limits)
    : { problem: UNKNOWN_PROBLEM, failure: { kind: "invalid", detail: content.refusal } };
  if ("failure" in validation) {
    const { problem, failure } = validation;
    const result = buildResult(test, { problem }, NO_VARIANT, rules.validatorFinding(failure));
    return { result, reads: { problem: pipeline.reads?.() } };
  }
  if (pipeline.patterns?.size) validation.n = readSize(validation.input, pipeline.patterns.size, context.path);
  return new Tasks(pipeline, test, validation);
}

export type InstanceDetails = Pick<Item, "name" | "testGroup" | "companions"> & { reference?: Content };

/** Runs the first solver that takes the instance, outside any chunk. Returns undefined if there is no such solver. */
export async function runTask(
  pipeline: Pipeline,
  bytes: Uint8Array,
  details: InstanceDetails = {},
): Promise<TaskOutcome | undefined> {
  const { name: path, testGroup, reference, companions } = details;
  const context = {
    limits: pipeline.limits,
    path,
    testGroup,
    companions: companions && readCompanions(companions, { cwd: "." }),
  };
  const tasks = await validateInstance(pipeline, {
    item: { instance: 0, testGroup },
    content: { bytes },
    reference,
    context,
  });
  if (!(tasks instanceof Tasks)) return tasks;
  const [variant] = tasks.runnableVariants([...pipeline.solvers.keys()]);
  if (variant === undefined) return undefined;
  if (tasks.needsOracle) await tasks.askOracle();
  return tasks.run(variant);
}
