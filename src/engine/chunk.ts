// Runs a chunk: reads each item from its source, takes it through the pipeline, and keeps what comes out.
import { performance } from "node:perf_hooks";
import { innerName } from "../core/archives.ts";
import { ReusedBuffer } from "../core/bytes.ts";
import { range } from "../core/lists.ts";
import { encodeResults, NO_SOLVER, type Result, UNKNOWN_PROBLEM } from "../core/result.ts";
import { type Awaitable, runSteps } from "../core/steps.ts";
import { MIB } from "../core/units.ts";
import { isSuccess } from "../core/verdict.ts";
import { limitExceeded, starved } from "./failures.ts";
import type { Logs } from "./logs.ts";
import { openPipeline } from "./open.ts";
import type { Pipeline, Solver } from "./parts.ts";
import {
  answersOnStdout,
  type Chunk,
  type ChunkOutcome,
  type Content,
  type Item,
  type Overrun,
  type Plan,
  planTakes,
} from "./protocol.ts";
import type { Slot } from "./slot.ts";
import { earlierSolver } from "./solvers/earlier.ts";
import { readSource } from "./sources/read.ts";
import { type Outcome, runTasks } from "./task.ts";
import { TaskFiles } from "./task-files.ts";
import { Turns } from "./turns.ts";

/** After this long a chunk hands back its rest: results reach the journal, and idle threads get a share. */
const HAND_BACK_MS = 100;

/** No further item is begun while those under way have this much. */
const MOST_BYTES_AHEAD = 2 * MIB;

/** The memory of an item under way. A thread keeps it from chunk to chunk. */
type Lane = Record<"instance" | "reference" | "answer", ReusedBuffer>;

const lanes: Lane[] = [];

function laneAt(index: number): Lane {
  const memory = (): ReusedBuffer =>
    new ReusedBuffer({ largestKept: (4 * MOST_BYTES_AHEAD) / index, forKernels: true });
  lanes[index] ??= { instance: memory(), reference: memory(), answer: memory() };
  return lanes[index];
}

/** Stands in for a solver that the watchdog had to stop. */
function stopped({ problem, proves }: Solver, reason: Overrun): Solver {
  return {
    problem,
    proves,
    solve: (_instance, { limits }) => ({
      answers: [],
      failure: reason === "starvation" ? starved(limits) : limitExceeded("time", limits),
    }),
  };
}

function standIn(solver: Solver, index: number, { timedOut, earlier }: Item, plan: Plan): Solver {
  if (earlier?.[index]) return earlierSolver(solver, earlier[index], answersOnStdout(plan.solvers[index]));
  return timedOut?.[index] ? stopped(solver, timedOut[index]) : solver;
}

class ChunkRun {
  private readonly chunk: Chunk;
  private readonly pipeline: Pipeline;
  private readonly files: TaskFiles | undefined;
  private readonly start = performance.now();
  private readonly handBackAt: number | undefined;
  private readonly results: Result[] = [];
  private readonly outcome: ChunkOutcome = {
    results: "",
    answers: [],
    logs: [],
    passedOver: [],
    rest: [],
    starved: [],
    busyMs: 0,
    waitedMs: 0,
  };
  private turns: Turns | undefined;
  private next = 0;
  private bytesAhead = 0;
  private failure: { error: unknown } | undefined;

  constructor(chunk: Chunk, pipeline: Pipeline) {
    const folder = [chunk.answers, chunk.logs].find((place) => typeof place === "object");
    this.chunk = chunk;
    this.pipeline = pipeline;
    this.files = folder && new TaskFiles(chunk.plan.cwd, folder);
    this.handBackAt = chunk.indivisible ? undefined : this.start + HAND_BACK_MS;
  }

  /** Where parts have queues, several items are under way at once, so that no queue waits for this thread. */
  async run(): Promise<ChunkOutcome> {
    const { items, indivisible, plan } = this.chunk;
    const { solvers, checker } = this.pipeline;
    const { outcome } = this;
    const depths = [...solvers, checker].flatMap(({ queue }) => queue?.depth ?? []);
    // Unpacking would compete with the solver before it for a core.
    const count = indivisible || plan.decompress || depths.length === 0 ? 1 : Math.min(...depths, items.length);
    if (count > 1 && solvers.some(({ queue }) => queue !== solvers[0].queue)) this.turns = new Turns();
    const fail = (error: unknown): void => {
      this.failure ??= { error };
      this.turns?.abandon();
    };
    await Promise.all(range(count).map((index) => this.work(index).catch(fail)));
    if (this.failure) throw this.failure.error;
    outcome.rest = outcome.rest.concat(items.slice(this.next));
    outcome.results = encodeResults(this.results);
    outcome.busyMs = performance.now() - this.start;
    return outcome;
  }

  private readonly wantsPause = (): boolean => this.handBackAt !== undefined && performance.now() > this.handBackAt;

  private async work(index: number): Promise<void> {
    const { items, plan } = this.chunk;
    const lane = laneAt(index);
    while (this.next < items.length && !this.failure && (this.next === 0 || !this.wantsPause())) {
      if (index > 0 && this.bytesAhead > MOST_BYTES_AHEAD) return;
      const position = this.next++;
      const { source, name, reference: paired, referenceName } = items[position];
      const reading = readSource(source, name, plan, this.pipeline, lane.instance);
      const content = reading instanceof Promise ? await reading : reading;
      const beside =
        paired === undefined ? undefined : readSource(paired, referenceName, plan, this.pipeline, lane.reference);
      const reference = beside instanceof Promise ? await beside : beside;
      const size = "bytes" in content ? content.bytes.length : 0;
      this.bytesAhead += size;
      const running = this.runItem(position, content, reference, lane);
      if (running) await running;
      this.bytesAhead -= size;
    }
  }

  private runItem(position: number, content: Content, reference: Content | undefined, lane: Lane): Awaitable<void> {
    const { plan, items, checkReferences } = this.chunk;
    const { pipeline, outcome } = this;
    const item = items[position];
    const { source, timedOut, earlier } = item;
    const path = typeof source === "string" ? source : item.name;
    let taken = false;
    const steps = runTasks(
      timedOut || earlier
        ? { ...pipeline, solvers: pipeline.solvers.map((own, at) => standIn(own, at, item, plan)) }
        : pipeline,
      {
        instance: item.instance,
        content,
        reference,
        testGroup: item.testGroup,
        solvers: item.solvers,
        calls: item.calls,
        checkReference: checkReferences,
        path: plan.decompress && path ? innerName(path) : path,
        position,
        memory: lane.answer,
        // The first item always runs, so that every chunk gets somewhere.
        startBy: position === 0 ? undefined : this.handBackAt,
        hasSecondTry: this.chunk.try === "first",
        turns: this.turns,
      },
      {
        wantsPause: this.wantsPause,
        onOutcome: (done) => {
          taken = this.take(done, item) || taken;
        },
      },
    );
    const finish = (solvers: number[]): void => {
      if (solvers.length > 0) outcome.rest.push({ ...item, solvers });
      else if (!taken) outcome.passedOver.push(item.instance);
    };
    const left = runSteps(steps);
    return left instanceof Promise ? left.then(finish) : finish(left);
  }

  /** False for an instance that is to be passed over. */
  private take({ result, answer, logs, waitedMs = 0 }: Outcome, item: Item): boolean {
    const { plan, answers, skipOtherProblems } = this.chunk;
    const { solver, problem } = result;
    if (skipOtherProblems && solver === NO_SOLVER && problem !== UNKNOWN_PROBLEM && !planTakes(plan, problem)) {
      return false;
    }
    if (this.chunk.try === "first" && result.extras?.starved && !item.earlier) {
      this.outcome.starved.push({ ...item, solvers: [solver], timedOut: undefined });
      return true;
    }
    if (this.chunk.try === "second") result.extras = { ...result.extras, secondTry: true };
    this.results.push(result);
    this.outcome.waitedMs += waitedMs;
    const kept = logs && (answers || !isSuccess(result.verdict)) ? logs : undefined;
    if (answers === "returned") this.outcome.answers.push(answer && new Uint8Array(answer));
    if (this.chunk.logs === "returned") this.outcome.logs.push(kept && copiesOf(kept));
    if (typeof item.source === "string" && solver !== NO_SOLVER) {
      this.files?.keep(result, item.source, plan.solvers[solver], answers && answer, kept);
    }
    return true;
  }
}

/** A view would take the whole buffer behind it out of the thread. */
function copiesOf({ stderr, stdout }: Logs): Logs {
  return { stderr: stderr && new Uint8Array(stderr), stdout: stdout && new Uint8Array(stdout) };
}

export async function runChunk(chunk: Chunk, slot: Slot): Promise<ChunkOutcome> {
  return new ChunkRun(chunk, await openPipeline(chunk.plan, slot)).run();
}
