// Runs a chunk: reads each item from its source, takes it through the pipeline, and keeps what comes out.

import { performance } from "node:perf_hooks";
import { innerName } from "../core/archives.ts";
import { ReusedBuffer } from "../core/bytes.ts";
import { getOrAdd, range } from "../core/lists.ts";
import { NO_VARIANT, READERS, type Reader, type Result } from "../core/result.ts";
import { packResults } from "../core/result-columns.ts";
import { type Awaitable, runSteps } from "../core/steps.ts";
import { MIB } from "../core/units.ts";
import { isSolverFault, isSuccess } from "../core/verdict.ts";
import { limitExceeded } from "./failures.ts";
import type { Chunk, ChunkOutcome, Content, Item, OracleReply, Overrun, ReadsOfRows } from "./items.ts";
import { clashOfThread, holdingClaims, overwritesFiles } from "./observing/observed.ts";
import type { Reads } from "./observing/reads.ts";
import { openPipeline } from "./open.ts";
import type { Pipeline, SolveContext, Solver } from "./parts.ts";
import { answersOnStdout, type Plan, type SolverSpec } from "./protocol.ts";
import type { Slot } from "./slot.ts";
import { earlierSolver } from "./solvers/earlier.ts";
import { generate, isRecipe, readCompanions, readFile, unpacking } from "./sources/read.ts";
import { type Outcome, runTasks } from "./task.ts";
import { TaskFiles } from "./task-files.ts";
import { Turns } from "./turns.ts";
import { notesUnderCap } from "./verdict-rules.ts";

/** After this long a chunk hands back its rest: results reach the journal, and idle threads get a share. */
const HAND_BACK_MS = 100;

/** A shorter wait for a core is within what any scheduler costs, and starves no task. */
const NOTABLE_WAIT_MS = 10;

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
  return { problem, proves, solve: (_, { limits }) => ({ answers: [], failure: limitExceeded(reason, limits) }) };
}

/** As the item needs it: with its cap, and with stand-ins for the solvers that are not to run. */
function adapted(pipeline: Pipeline, { timedOut = {}, earlier, capMs }: Item, { variants }: Chunk): Pipeline {
  const solvers = new Map(pipeline.solvers);
  for (const [index, solver] of pipeline.solvers) {
    if (timedOut[index]) solvers.set(index, stopped(solver, timedOut[index]));
    if (earlier?.result.variant === index)
      solvers.set(index, earlierSolver(solver, earlier, answersOnStdout(variants.get(index) as SolverSpec)));
  }
  const limits = {
    ...pipeline.limits,
    timeoutMs: Math.min(capMs ?? Number.POSITIVE_INFINITY, pipeline.limits.timeoutMs),
  };
  return { ...pipeline, solvers, limits, oracle: earlier?.needsOracle === false ? undefined : pipeline.oracle };
}

/** The oracle's answer has met the output limit, and is no input. */
const unlimited = (plan: Plan): Plan => ({ ...plan, inputBytes: Number.POSITIVE_INFINITY });

/** A view would take the whole buffer behind it out of the thread. */
const copyOf = (bytes: Uint8Array | undefined): Uint8Array | undefined => bytes && new Uint8Array(bytes);

class ChunkRun {
  private readonly files: TaskFiles | undefined;
  private readonly variants: number[];
  private readonly start = performance.now();
  private readonly handBackAt: number | undefined;
  private readonly digestUpTo: number | undefined;
  private readonly stopsAtFault: boolean;
  private readonly results: Result[] = [];
  private readonly outcome: Omit<ChunkOutcome, "results" | "reads" | "busyMs"> = {
    returned: [],
    oracleReplies: [],
    passedOver: [],
    rest: [],
    starved: [],
  };
  private readonly reads = new Map<Reads, ReadsOfRows[]>();
  private turns: Turns | undefined;
  private next = 0;
  private isStopped = false;
  private bytesAhead = 0;
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly chunk: Chunk,
    private readonly pipeline: Pipeline,
  ) {
    const folder = [chunk.answers, chunk.logs].find((place) => typeof place === "object");
    this.files = folder && new TaskFiles(chunk.plan.cwd, folder);
    this.variants = [...pipeline.solvers.keys()];
    this.stopsAtFault = chunk.stopAtFault || chunk.timing !== undefined;
    if (chunk.timing) return;
    this.handBackAt = this.start + HAND_BACK_MS;
    this.digestUpTo = chunk.hasRivals ? Number.POSITIVE_INFINITY : SMALL_ANSWER;
  }

  /** Where parts have queues, several items are under way at once, so that no queue waits for this thread. */
  async run(): Promise<ChunkOutcome> {
    const { items, plan } = this.chunk;
    const { checker, oracle } = this.pipeline;
    const solvers = [...this.pipeline.solvers.values(), ...(oracle ? [oracle.solver] : [])];
    const { outcome } = this;
    const depths = [...solvers, checker].flatMap(({ queue }) => queue?.depth ?? []);
    // Unpacking would compete with the solver before it for a core.
    // And a checker may read a file that the solver has left, which its next task would overwrite.
    const leavesFiles = checker.queue !== undefined && (!plan.observer || overwritesFiles());
    const isOneByOne = this.stopsAtFault || plan.decompress || leavesFiles || depths.length === 0;
    const count = isOneByOne ? 1 : Math.min(...depths, items.length);
    if (count > 1 && solvers.some(({ queue }) => queue !== solvers[0].queue)) this.turns = new Turns();
    const fail = (error: unknown): void => {
      this.failure ??= { error };
      this.turns?.abandon();
    };
    await Promise.all(range(count).map((index) => this.work(index).catch(fail)));
    if (this.failure) throw this.failure.error;
    for (const solver of plan.profile ? solvers : []) await solver.flush?.(plan.limits);
    for (; this.next < items.length; this.next++) this.handBack(this.next);
    const reads = [...this.reads.values()].flat();
    return {
      ...outcome,
      results: packResults(this.results),
      reads,
      clash: clashOfThread(),
      busyMs: performance.now() - this.start,
    };
  }

  private handBack(position: number, variants?: number[]): void {
    this.outcome.rest.push({ position, variants, timedOut: this.chunk.items[position].timedOut });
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
      const { source, name, reference: paired, referenceName, oracle } = items[position];
      const content = isRecipe(source)
        ? await generate(this.pipeline, source, this.startBy(position))
        : readFile(source, name, plan, lane.instance);
      if (!content) return this.handBack(position);
      const reference =
        paired === undefined
          ? undefined
          : readFile(paired, referenceName, oracle ? unlimited(plan) : unpacking(plan), lane.reference);

      const size = content.bytes?.length ?? 0;
      this.bytesAhead += size;
      const running = this.runItem(position, content, reference, lane);
      if (running) await running;
      this.bytesAhead -= size;
    }
  }

  private runItem(position: number, content: Content, reference: Content | undefined, lane: Lane): Awaitable<void> {
    const { plan, items, timing, oracleFirst, digestsAll } = this.chunk;
    const { outcome, digestUpTo, turns } = this;
    const item = items[position];
    const { source, timedOut, earlier, capMs } = item;
    const pipeline = timedOut || earlier || capMs ? adapted(this.pipeline, item, this.chunk) : this.pipeline;
    const path = typeof source === "string" ? source : item.name;
    let isTaken = false;
    let hasFailed = false;
    let lost: number[] | undefined;
    let oracleReply: OracleReply | undefined;
    const context: SolveContext = {
      limits: pipeline.limits,
      calls: item.calls,
      seed: item.seed,
      path: plan.decompress && path ? innerName(path) : path,
      companions: item.companions && readCompanions(item.companions, plan),
      testGroup: item.testGroup,
      position,
      memory: lane.answer,
      startBy: this.startBy(position),
      timesOnce: this.chunk.timesOnce,
      process: item.process,
      hasSecondTry: this.chunk.try === "first" && !capMs,
    };
    const test = {
      item,
      variants: item.variants ?? this.variants,
      content,
      reference,
      context,
      checkReference: !timing,
      digestUpTo,
      turns,
      oracleFirst,
      digestsAll,
    };
    const steps = runTasks(pipeline, test, {
      wantsPause: this.wantsPause,
      onOracle: (reply, reads) => {
        if (clashOfThread()) return;
        oracleReply = reply;
        this.noteReads("oracle", reads, item.instance);
      },
      onOutcome: (done) => {
        isTaken = true;
        const mayRetry = this.chunk.try === "first" && !isSuccess(done.result.verdict);
        const hasMet = mayRetry && READERS.some((reader) => done.reads?.[reader]?.meets);
        if (clashOfThread() || hasMet) {
          const { variant } = done.result;
          lost = variant === NO_VARIANT ? test.variants : [...(lost ?? []), variant];
          this.isStopped = true;
          return;
        }
        hasFailed ||= !isSuccess(done.result.verdict);
        this.take(done, position, content);
      },
    });
    const finish = (left: number[]): void => {
      // Where there are no second tries, a task is sent again until the other has let go of the file.
      const variants = lost && !this.chunk.try ? [...lost, ...left] : left;
      if (lost && this.chunk.try) outcome.starved.push({ position, variants: lost });
      if (oracleReply && (hasFailed || !isRecipe(source))) outcome.oracleReplies.push([item.instance, oracleReply]);
      // An item that is untouched goes back as it came. One of another shape would make V8 compile this path again.
      if (variants.length > 0) this.handBack(position, isTaken || oracleReply ? variants : undefined);
      else if (!isTaken) outcome.passedOver.push(position);
    };
    const left = runSteps(steps);
    return left instanceof Promise ? left.then(finish) : finish(left);
  }

  private noteReads(reader: Reader, reads: Reads | undefined, row: number): void {
    if (!reads) return;
    const known = getOrAdd(this.reads, reads, () => []);
    const same = known.find((other) => other.reader === reader);
    if (same) same.rows.push(row);
    else known.push({ reader, reads, rows: [row] });
  }

  private take({ result, answer, logs, reads, waitedMs = 0 }: Outcome, position: number, content: Content): void {
    const { chunk, outcome } = this;
    const { source, earlier, capMs } = chunk.items[position];
    if (capMs) result.notes = notesUnderCap(result, capMs);
    const { variant, seed, verdict } = result;
    const wasCrowded = chunk.isShared && verdict === "TLE" && result.notes?.cores !== undefined;
    if (chunk.try === "first" && (result.notes?.starved || wasCrowded) && !earlier) {
      outcome.starved.push({ position, variants: [variant] });
      return;
    }
    if (waitedMs > (chunk.timing ? 0 : NOTABLE_WAIT_MS)) result.notes = { ...result.notes, waitedMs };
    const row = this.results.push(result) - 1;
    if (chunk.plan.observer) for (const reader of READERS) this.noteReads(reader, reads?.[reader], row);
    const isFailure = !isSuccess(verdict);
    const kept = chunk.answers || isFailure ? logs : undefined;
    this.isStopped ||= isFailure && this.stopsAtFault && isSolverFault(verdict);
    if (isFailure && isRecipe(source) && content.bytes)
      outcome.returned.push({ row, input: copyOf(content.bytes), answer: copyOf(answer) });
    else if (chunk.answers === "returned") outcome.returned.push({ row, answer: copyOf(answer) });
    if (kept && chunk.logs === "returned")
      outcome.returned.push({ row, stderr: copyOf(kept.stderr), stdout: copyOf(kept.stdout) });
    if (!this.files || typeof source !== "string" || variant === NO_VARIANT) return;
    const solver = (chunk.variants.get(variant) as SolverSpec).label;
    const task = { instance: source, solver, seed };
    if (!earlier) this.files.clearEarlier(task, Boolean(chunk.answers && answer));
    this.files.keep(result, task, chunk.answers && answer, kept);
  }
}

/** Timed repeats are not observed. Their tasks have been, and have shown that the checker has all that it needs. */
function unobserved(plan: Plan): Plan {
  return { ...plan, observer: undefined, checker: plan.checker && { ...plan.checker, ignoresReference: true } };
}

export async function runChunk(given: Chunk, slot: Slot): Promise<ChunkOutcome> {
  const chunk = given.timing && given.plan.observer ? { ...given, plan: unobserved(given.plan) } : given;
  const { plan, variants } = chunk;
  const run = async (): Promise<ChunkOutcome> => new ChunkRun(chunk, await openPipeline(plan, variants, slot)).run();
  return plan.observer ? holdingClaims(plan.observer, run) : run();
}
