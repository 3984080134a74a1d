// Runs a chunk: reads each instance, cleans it if it must, and takes it through its solvers.
import { performance } from "node:perf_hooks";
import { ReusedBuffer } from "../core/bytes.ts";
import { SolvepoolError } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { type Extras, encodeResults, NO_SOLVER, type Result } from "../core/result.ts";
import type { Finding } from "../core/verdict.ts";
import { NOT_CLEAN } from "../problems/clean-grid.ts";
import { AnswerFiles } from "./answer-files.ts";
import { below, readContent, stampOf } from "./content.ts";
import { limitPassed } from "./faults.ts";
import { type CheckContext, type Instance, type Judge, type Refusal, UNKNOWN_PROBLEM } from "./judges/judge.ts";
import { type Chunk, type ChunkOutcome, type Content, type Item, type Recipe, takesProblem } from "./protocol.ts";
import type { Attempt, Runner } from "./runners.ts";
import type { Slot } from "./slot.ts";
import { assess, extrasOf } from "./task.ts";
import { judgeFor, runnerFor } from "./toolkit.ts";
import { timeYardstick } from "./yardstick.ts";

/** After this long a chunk hands back its rest: results reach the journal, and idle threads get a share. */
const HAND_BACK_MS = 100;

const instanceMemory = new ReusedBuffer();
const referenceMemory = new ReusedBuffer();

class ChunkRun {
  private readonly chunk: Chunk;
  private readonly slot: Slot;
  private readonly judge: Judge;
  private readonly answerFiles: AnswerFiles | undefined;
  private readonly start = performance.now();
  private readonly runners: (Runner | undefined)[] = [];
  private readonly solversByProblem = new Map<string, number[]>();
  private readonly results: Result[] = [];
  private readonly outcome: ChunkOutcome = { results: "", answers: [], passedOver: [], rest: [], busyMs: 0 };
  private position = 0;

  constructor(chunk: Chunk, slot: Slot, judge: Judge) {
    this.chunk = chunk;
    this.slot = slot;
    this.judge = judge;
    this.answerFiles = typeof chunk.answers === "object" ? new AnswerFiles(chunk.plan.cwd, chunk.answers) : undefined;
  }

  async run(): Promise<ChunkOutcome> {
    const { jobs } = this.chunk;
    do await this.runJob(jobs[this.position]);
    while (++this.position < jobs.length && !this.hasRunLongEnough());
    const { outcome } = this;
    outcome.rest = outcome.rest.concat(jobs.slice(this.position));
    outcome.results = encodeResults(this.results);
    outcome.busyMs = performance.now() - this.start;
    if (this.chunk.timeYardstick) outcome.yardstickMs = timeYardstick();
    return outcome;
  }

  private hasRunLongEnough(): boolean {
    return !this.chunk.indivisible && performance.now() - this.start > HAND_BACK_MS;
  }

  private solversOf(job: Item, problem: string): number[] {
    const { plan } = this.chunk;
    const able = getOrAdd(this.solversByProblem, problem, () =>
      (plan.problem.id ?? problem) === problem
        ? [...plan.solvers.keys()].filter((solver) => takesProblem(plan.solvers[solver], problem))
        : [],
    );
    return job.solvers ? job.solvers.filter((solver) => able.includes(solver)) : able;
  }

  private read(source: string | Content, memory: ReusedBuffer): Content {
    return typeof source === "string" ? readContent(below(this.chunk.plan.cwd, source), memory) : source;
  }

  private async generate(recipe: Recipe): Promise<Content> {
    if (!this.judge.generate) throw new SolvepoolError("the problem has no generator");
    return { bytes: await this.judge.generate(recipe) };
  }

  private async runJob(job: Item): Promise<void> {
    const { plan } = this.chunk;
    const { source } = job;
    const content =
      typeof source === "object" && "family" in source
        ? await this.generate(source)
        : this.read(source, instanceMemory);
    if ("refusal" in content) {
      return this.refuse(job, content, {
        problem: UNKNOWN_PROBLEM,
        refusal: { verdict: "INVALID", detail: content.refusal },
      });
    }
    const presumed = job.overruns ? undefined : this.judge.presume?.(content.bytes);
    // A built-in solver validates as it parses, so a clean file that goes to one first is read only once.
    if (presumed && plan.solvers[this.solversOf(job, presumed.problem)[0]]?.kind === "builtin") {
      try {
        return await this.runTasks(job, content, presumed);
      } catch (error) {
        if (error !== NOT_CLEAN) throw error;
      }
    }
    const admitted = await this.judge.admit(content.bytes, plan.limits);
    if (admitted.problem !== UNKNOWN_PROBLEM && this.solversOf(job, admitted.problem).length === 0) {
      this.outcome.passedOver.push(job.instance);
    } else if ("refusal" in admitted) this.refuse(job, content, admitted);
    else await this.runTasks(job, content, admitted);
  }

  private refuse(job: Item, content: Content, { problem, refusal }: Refusal): void {
    const facts = { problem, n: undefined, inBounds: undefined };
    const result = newResult(job, NO_SOLVER, content, facts, refusal);
    result.extras = { detail: refusal.detail, picture: refusal.picture };
    this.record(job, result, undefined);
  }

  private async runTasks(job: Item, content: Content, instance: Instance): Promise<void> {
    const { plan } = this.chunk;
    const reference = job.reference === undefined ? undefined : this.read(job.reference, referenceMemory);
    const context: CheckContext = {
      reference: reference && "bytes" in reference ? reference.bytes : undefined,
      testGroup: job.testGroup,
      limits: plan.limits,
    };
    if (!reference && this.chunk.deriveReferences && this.judge.needsReference) {
      context.reference = await this.judge.rightAnswer?.(instance, plan.limits);
    }
    const solvers = this.solversOf(job, instance.problem);
    let audit: Extras | undefined;
    for (let turn = 0; turn < solvers.length; turn++) {
      const solver = solvers[turn];
      if (turn > 0 && this.hasRunLongEnough()) {
        this.outcome.rest.push({ ...job, solvers: solvers.slice(turn) });
        return;
      }
      this.runners[solver] ??= await runnerFor(plan, solver);
      const pending = this.attempt(job, instance, solver, this.runners[solver]);
      const attempt = pending instanceof Promise ? await pending : pending;
      let { finding, checkMs, answer } = await assess(attempt, instance, this.judge, context);
      if (finding.verdict === "UNCHECKED" && reference && "refusal" in reference) {
        finding = { verdict: "JE", detail: `the reference answer is unusable: ${reference.refusal}` };
      }
      const result = newResult(job, solver, content, instance, finding);
      result.solveMs = attempt.solveMs;
      result.checkMs = finding.verdict === "UNCHECKED" ? undefined : checkMs;
      result.extras = extrasOf(finding, attempt, instance, plan);
      this.record(job, result, answer);
      if (reference) {
        audit ??= await this.auditReference(reference, instance, context);
        result.extras = { ...result.extras, ...audit };
      }
    }
  }

  private attempt(job: Item, instance: Instance, solver: number, run: Runner): Attempt | Promise<Attempt> {
    const { limits, solvers } = this.chunk.plan;
    if (job.overruns?.includes(solver)) return { answers: [], fault: limitPassed("TLE", limits) };
    if (solvers[solver].kind !== "builtin") return this.attemptOutside(instance, run, job.calls ?? 1);
    // Only a built-in runs in this thread, where the watchdog alone can stop it.
    this.slot.enter(this.position, solver);
    try {
      return run(instance.input, limits, job.calls ?? 1);
    } finally {
      this.slot.leave();
    }
  }

  private async attemptOutside(instance: Instance, run: Runner, calls: number): Promise<Attempt> {
    const { limits } = this.chunk.plan;
    const fault = this.judge.disprovesQuickly ? await this.judge.disprove?.(instance, limits) : undefined;
    return fault ? { answers: [], fault } : run(instance.input, limits, calls);
  }

  private async auditReference(reference: Content, instance: Instance, context: CheckContext): Promise<Extras> {
    const referenceStamp = stampOf(reference);
    if (!this.judge.hasChecker || this.chunk.skipReferenceCheck) return { referenceStamp };
    const verdict = "bytes" in reference ? (await this.judge.check(instance, reference.bytes, context)).verdict : "WA";
    return { referenceStamp, reference: verdict === "JE" ? undefined : verdict === "AC" ? "ok" : "bad" };
  }

  private record(job: Item, result: Result, answer: Uint8Array | undefined): void {
    this.results.push(result);
    if (this.chunk.answers === "returned") this.outcome.answers.push(answer && new Uint8Array(answer));
    if (answer && this.answerFiles && typeof job.source === "string") {
      this.answerFiles.write(job.source, this.chunk.plan.solvers[result.solver].label, answer);
      result.answered = true;
    }
  }
}

function newResult(
  job: Item,
  solver: number,
  content: Content,
  facts: Omit<Instance, "input">,
  finding: Finding,
): Result {
  return {
    instance: job.instance,
    solver,
    problem: facts.problem,
    n: facts.n,
    bytes: content.size,
    modified: content.modified,
    inBounds: facts.inBounds,
    verdict: finding.verdict,
    solveMs: undefined,
    checkMs: undefined,
    answered: false,
    extras: undefined,
  };
}

export async function runChunk(chunk: Chunk, slot: Slot): Promise<ChunkOutcome> {
  return new ChunkRun(chunk, slot, await judgeFor(chunk.plan)).run();
}
