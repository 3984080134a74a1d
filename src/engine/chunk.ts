// Runs a chunk: reads each item from its source, takes it through the pipeline, and keeps what comes out.
import { performance } from "node:perf_hooks";
import { ReusedBuffer } from "../core/bytes.ts";
import { encodeResults, NO_SOLVER, type Result, UNKNOWN_PROBLEM } from "../core/result.ts";
import { type Awaitable, runSteps } from "../core/steps.ts";
import { AnswerFiles } from "./answer-files.ts";
import { limitExceeded } from "./failures.ts";
import { openPipeline } from "./open.ts";
import type { Pipeline, Solver } from "./parts.ts";
import { type Chunk, type ChunkOutcome, type Content, type Item, planTakes } from "./protocol.ts";
import type { Slot } from "./slot.ts";
import { readSource, readStored } from "./sources/read.ts";
import { type Listener, type Outcome, runTasks } from "./task.ts";

/** After this long a chunk hands back its rest: results reach the journal, and idle threads get a share. */
const HAND_BACK_MS = 100;

const instanceMemory = new ReusedBuffer();
const referenceMemory = new ReusedBuffer();

/** Stands in for a solver that the watchdog had to stop. */
function timedOut({ problem, proves }: Solver): Solver {
  return { problem, proves, solve: (_instance, limits) => ({ answers: [], failure: limitExceeded("time", limits) }) };
}

class ChunkRun implements Listener {
  private readonly chunk: Chunk;
  private readonly pipeline: Pipeline;
  private readonly answerFiles: AnswerFiles | undefined;
  private readonly start = performance.now();
  private readonly results: Result[] = [];
  private readonly outcome: ChunkOutcome = { results: "", answers: [], passedOver: [], rest: [], busyMs: 0 };
  private position = 0;

  constructor(chunk: Chunk, pipeline: Pipeline) {
    this.chunk = chunk;
    this.pipeline = pipeline;
    this.answerFiles = typeof chunk.answers === "object" ? new AnswerFiles(chunk.plan.cwd, chunk.answers) : undefined;
  }

  async run(slot: Slot): Promise<ChunkOutcome> {
    const { items, plan } = this.chunk;
    const { outcome, results } = this;
    do {
      const item = items[this.position];
      const resultsBefore = results.length;
      slot.moveTo(this.position);
      const content = readSource(item.source, plan.cwd, this.pipeline, instanceMemory);
      const running = this.runItem(item, content instanceof Promise ? await content : content);
      const solvers = running instanceof Promise ? await running : running;
      if (solvers.length > 0) outcome.rest.push({ ...item, solvers });
      if (results.length === resultsBefore) outcome.passedOver.push(item.instance);
    } while (++this.position < items.length && !this.wantsPause());
    outcome.rest = outcome.rest.concat(items.slice(this.position));
    outcome.results = encodeResults(results);
    outcome.busyMs = performance.now() - this.start;
    return outcome;
  }

  wantsPause(): boolean {
    return !this.chunk.indivisible && performance.now() - this.start > HAND_BACK_MS;
  }

  onOutcome({ result, answer }: Outcome): void {
    const { plan, items, answers, skipOtherProblems } = this.chunk;
    const { solver, problem } = result;
    if (skipOtherProblems && solver === NO_SOLVER && problem !== UNKNOWN_PROBLEM && !planTakes(plan, problem)) return;
    this.results.push(result);
    if (answers === "returned") this.outcome.answers.push(answer && new Uint8Array(answer));
    const { source } = items[this.position];
    if (answer && this.answerFiles && typeof source === "string") {
      this.answerFiles.write(source, plan.solvers[solver].label, answer);
      result.answered = true;
    }
  }

  private runItem(item: Item, content: Content): Awaitable<number[]> {
    const { instance, testGroup, solvers, calls } = item;
    const { plan, checkReferences } = this.chunk;
    const reference = item.reference === undefined ? undefined : readStored(item.reference, plan.cwd, referenceMemory);
    const stopped =
      item.timedOut && this.pipeline.solvers.map((own, at) => (item.timedOut?.includes(at) ? timedOut(own) : own));
    const pipeline = stopped ? { ...this.pipeline, solvers: stopped } : this.pipeline;
    const test = { instance, content, reference, testGroup, solvers, calls, checkReference: checkReferences };
    return runSteps(runTasks(pipeline, test, this));
  }
}

export async function runChunk(chunk: Chunk, slot: Slot): Promise<ChunkOutcome> {
  return new ChunkRun(chunk, await openPipeline(chunk.plan, slot)).run(slot);
}
