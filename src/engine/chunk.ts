// Runs a chunk: reads each item from its source, takes it through the pipeline, and keeps what comes out.
import { performance } from "node:perf_hooks";
import { innerName } from "../core/archives.ts";
import { ReusedBuffer } from "../core/bytes.ts";
import { range } from "../core/lists.ts";
import { encodeResults, NO_SOLVER, type Result, UNKNOWN_PROBLEM } from "../core/result.ts";
import { type Awaitable, runSteps } from "../core/steps.ts";
import { MIB } from "../core/units.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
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
  oracleOf,
  type Plan,
  planTakes,
  type SolverSpec,
} from "./protocol.ts";
import type { Slot } from "./slot.ts";
import { earlierSolver } from "./solvers/earlier.ts";
import { isRecipe, readFile, readSource } from "./sources/read.ts";
import { type Outcome, runTasks } from "./task.ts";
import { TaskFiles } from "./task-files.ts";
import { Turns } from "./turns.ts";

/** After this long a chunk hands back its rest: results reach the journal, and idle threads get a share. */
const HAND_BACK_MS = 100;

/** No further item is begun while those under way have this much. */
const MOST_BYTES_AHEAD = 2 * MIB;

/** A lone solver's answers can be set against those of one that `--resume` adds, where a digest costs next to nothing. */
const SMALL_ANSWER = 64 * 1024;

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

function withStandIns(pipeline: Pipeline, item: Item, plan: Plan): Pipeline {
  const isSettled = item.earlier && Object.values(item.earlier).every(({ stands }) => stands);
  const solvers = pipeline.solvers.map((own, at) => standIn(own, at, item, plan));
  return { ...pipeline, solvers, oracle: isSettled ? undefined : pipeline.oracle };
}

class ChunkRun {
  private readonly chunk: Chunk;
  private readonly pipeline: Pipeline;
  private readonly files: TaskFiles | undefined;
  private readonly start = performance.now();
  private readonly handBackAt: number | undefined;
  private readonly digestUpTo: number | undefined;
  private readonly results: Result[] = [];
  private readonly outcome: ChunkOutcome = {
    results: "",
    answers: [],
    logs: [],
    oracleAnswers: [],
    evidence: [],
    passedOver: [],
    rest: [],
    starved: [],
    busyMs: 0,
    waitedMs: 0,
  };
  private turns: Turns | undefined;
  private next = 0;
  private isStopped = false;
  private bytesAhead = 0;
  private failure: { error: unknown } | undefined;

  constructor(chunk: Chunk, pipeline: Pipeline) {
    const folder = [chunk.answers, chunk.logs].find((place) => typeof place === "object");
    this.chunk = chunk;
    this.pipeline = pipeline;
    this.files = folder && new TaskFiles(chunk.plan.cwd, folder);
    this.handBackAt = chunk.indivisible ? undefined : this.start + HAND_BACK_MS;
    if (chunk.digestAnswers) this.digestUpTo = pipeline.solvers.length > 1 ? Number.POSITIVE_INFINITY : SMALL_ANSWER;
  }

  /** Where parts have queues, several items are under way at once, so that no queue waits for this thread. */
  async run(): Promise<ChunkOutcome> {
    const { items, indivisible, stopAtFault, plan } = this.chunk;
    const { checker, oracle } = this.pipeline;
    const solvers = oracle ? [...this.pipeline.solvers, oracle.solver] : this.pipeline.solvers;
    const { outcome } = this;
    const depths = [...solvers, checker].flatMap(({ queue }) => queue?.depth ?? []);
    // Unpacking would compete with the solver before it for a core.
    const isOneByOne = indivisible || stopAtFault || plan.decompress || depths.length === 0;
    const count = isOneByOne ? 1 : Math.min(...depths, items.length);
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

  private readonly wantsPause = (): boolean =>
    this.isStopped || (this.handBackAt !== undefined && performance.now() > this.handBackAt);

  /** The first item always runs, so that every chunk gets somewhere. */
  private startBy(position: number): number | undefined {
    return position === 0 ? undefined : this.handBackAt;
  }

  private async work(index: number): Promise<void> {
    const { items, plan } = this.chunk;
    const lane = laneAt(index);
    while (this.next < items.length && !this.failure && (this.next === 0 || !this.wantsPause())) {
      if (index > 0 && this.bytesAhead > MOST_BYTES_AHEAD) return;
      const position = this.next++;
      const { source, name, reference: paired, referenceName } = items[position];
      const reading = readSource(source, name, plan, this.pipeline, lane.instance, this.startBy(position));
      const content = reading instanceof Promise ? await reading : reading;
      if (!content) return void this.outcome.rest.push(items[position]);
      const beside = paired === undefined ? undefined : readFile(paired, referenceName, plan, lane.reference);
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
      timedOut || earlier ? withStandIns(pipeline, item, plan) : pipeline,
      {
        instance: item.instance,
        content,
        reference,
        fromOracle: item.fromOracle,
        keepsOracle: this.chunk.keepOracle,
        testGroup: item.testGroup,
        digestUpTo: this.digestUpTo,
        solvers: item.solvers,
        calls: item.calls,
        checkReference: checkReferences,
        path: plan.decompress && path ? innerName(path) : path,
        position,
        memory: lane.answer,
        startBy: this.startBy(position),
        hasSecondTry: this.chunk.try === "first",
        turns: this.turns,
      },
      {
        wantsPause: this.wantsPause,
        onOutcome: (done) => {
          if (done.oracleAnswer && !taken) this.keepOracleAnswer(done.oracleAnswer, item);
          taken = this.take(done, item, content) || taken;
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

  private keepOracleAnswer(answer: Uint8Array, { source, instance }: Item): void {
    if (!this.chunk.keepOracle) return;
    if (this.files) this.files.keepOracleAnswer(source as string, oracleOf(this.chunk.plan) as SolverSpec, answer);
    else this.outcome.oracleAnswers.push([instance, answer]);
  }

  /** False for an instance that is to be passed over. */
  private take({ result, answer, logs, oracleAnswer, waitedMs = 0 }: Outcome, item: Item, content: Content): boolean {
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
    if (!isSuccess(result.verdict)) {
      this.isStopped ||= this.chunk.stopAtFault === true && isSolverFault(result.verdict);
      if (isRecipe(item.source) && "bytes" in content) {
        const [input, copy] = [new Uint8Array(content.bytes), answer && new Uint8Array(answer)];
        this.outcome.evidence.push({ row: this.results.length, input, answer: copy, oracleAnswer });
      }
    }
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
