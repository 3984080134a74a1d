// Runs a chunk. The bulk loop takes what it can, and the general pipeline all the rest.

import { withoutArchiveSuffix } from "../core/archives.ts";
import { ReusedBuffer } from "../core/bytes.ts";
import { range } from "../core/lists.ts";
import { MIB } from "../core/units.ts";
import { isSuccess } from "../core/verdict.ts";
import { BulkLoop, canUseBulkLoop } from "./bulk.ts";
import { ChunkProgress } from "./chunk-progress.ts";
import { limitExceeded } from "./failures.ts";
import type { Chunk, ChunkOutcome, Content, Item, TimeoutReason } from "./items.ts";
import { currentClash, hasOverwrittenFiles, withClaims } from "./observing/observed.ts";
import { openPipeline } from "./open.ts";
import type { Pipeline, Solver } from "./parts.ts";
import { answersOnStdout, type Plan, type SolverSpec } from "./protocol.ts";
import { unlessTooLate } from "./queueing.ts";
import type { Slot } from "./slot.ts";
import { earlierSolver } from "./solvers/earlier.ts";
import { generate, isRecipe, readCompanions, readSource, withDecompression } from "./sources/read.ts";
import { Tasks, type TestCase, validateInstance } from "./task.ts";

/** No more items start while those in flight hold this many bytes, since queueing gains nothing on large instances. */
const MAX_BYTES_IN_FLIGHT = MIB / 4;

/** A lone solver's answers get a cheap digest up to this size, for comparison with a solver that `--resume` adds. */
const SMALL_ANSWER_BYTES = 64 * 1024;

/** The buffers of one item in flight. A thread reuses them from chunk to chunk. */
type ItemMemory = Record<"instance" | "reference" | "answer", ReusedBuffer>;

const memories: ItemMemory[] = [];

function memoryAt(index: number): ItemMemory {
  const buffer = (): ReusedBuffer => new ReusedBuffer({ largestKept: (8 * MIB) / index, forKernels: true });
  memories[index] ??= { instance: buffer(), reference: buffer(), answer: buffer() };
  return memories[index];
}

/** Stands in for a solver that the watchdog had to stop. */
function stoppedSolver({ problem, proves }: Solver, reason: TimeoutReason): Solver {
  return { problem, proves, solve: (_, { limits }) => ({ answers: [], failure: limitExceeded(reason, limits) }) };
}

/** Returns the pipeline with the item's time cap, and with stand-ins for the solvers that must not run again. */
function pipelineForItem(pipeline: Pipeline, { timedOut, earlier, capMs }: Item, { variants }: Chunk): Pipeline {
  if (!timedOut && !earlier && !capMs) return pipeline;
  const solvers = new Map(pipeline.solvers);
  for (const [index, solver] of pipeline.solvers) {
    if (timedOut?.[index]) solvers.set(index, stoppedSolver(solver, timedOut[index]));
    if (earlier?.result.variant === index)
      solvers.set(index, earlierSolver(solver, earlier, answersOnStdout(variants.get(index) as SolverSpec)));
  }
  const timeoutMs = Math.min(capMs ?? Number.POSITIVE_INFINITY, pipeline.limits.timeoutMs);
  const oracle = earlier?.needsOracle === false ? undefined : pipeline.oracle;
  const interactor = earlier ? undefined : pipeline.interactor;
  return { ...pipeline, solvers, limits: { ...pipeline.limits, timeoutMs }, oracle, interactor };
}

/** Lifts the input limit for an oracle's answer, which has already been held to the output limit. */
const withoutInputLimit = (plan: Plan): Plan => ({ ...plan, inputBytes: Number.POSITIVE_INFINITY });

/** How many items to keep in flight, so that no solver's or checker's queue runs empty and waits for this thread. */
function itemsAtOnce({ plan, items, stopAtFault, timing }: Chunk, { solvers, oracle, checker }: Pipeline): number {
  const depths = [...solvers.values(), oracle?.solver, checker].flatMap((part) => part?.queueDepth ?? []);
  // A checker may read a file that the solver wrote, which the solver's next task would overwrite.
  const leavesFiles = checker.queueDepth !== undefined && (!plan.observer || hasOverwrittenFiles());
  // Unpacking an instance would compete for a core with the solver that is still on the previous one.
  const isOneByOne = stopAtFault || timing || plan.decompress || plan.interactor || leavesFiles || depths.length === 0;
  return isOneByOne ? 1 : Math.min(...depths, items.length);
}

class ChunkRun {
  private readonly progress: ChunkProgress;
  private readonly variants: number[];
  private readonly itemsAtOnce: number;
  private bytesInFlight = 0;

  constructor(
    private readonly chunk: Chunk,
    private readonly pipeline: Pipeline,
  ) {
    this.progress = new ChunkProgress(chunk);
    this.variants = [...pipeline.solvers.keys()];
    this.itemsAtOnce = itemsAtOnce(chunk, pipeline);
  }

  async run(): Promise<ChunkOutcome> {
    const { chunk, pipeline } = this;
    await (canUseBulkLoop(chunk) ? this.runInBulk() : this.runConcurrently());
    if (chunk.plan.profile)
      for (const solver of [...pipeline.solvers.values(), pipeline.oracle?.solver])
        await solver?.flush?.(pipeline.limits);
    return this.progress.outcome();
  }

  private async runInBulk(): Promise<void> {
    const { chunk, progress } = this;
    const memory = memoryAt(0);
    const loop = new BulkLoop(chunk, this.pipeline, progress, memory.instance);
    for (let leftover = loop.run(); leftover; leftover = loop.run()) {
      const { position, variants } = leftover;
      const isBegun = variants !== chunk.items[position].variants;
      if (isBegun && progress.shouldPause()) progress.handBack(position, variants);
      else await this.runItem(position, memory, variants);
    }
  }

  /** Keeps several items in flight. After an error the other items finish first, so that none outlives its chunk. */
  private async runConcurrently(): Promise<void> {
    const errors: unknown[] = [];
    const work = async (index: number): Promise<void> => {
      while (errors.length === 0 && (index === 0 || this.bytesInFlight <= MAX_BYTES_IN_FLIGHT)) {
        const position = this.progress.takeItem();
        if (position < 0) return;
        await this.runItem(position, memoryAt(index), this.chunk.items[position].variants);
      }
    };
    await Promise.all(range(this.itemsAtOnce).map((index) => work(index).catch((error) => errors.push(error))));
    if (errors.length > 0) throw errors[0];
  }

  private testCaseAt(position: number, content: Content, { limits }: Pipeline, memory: ItemMemory): TestCase {
    const { plan, items, timing, hasRivals, digestsAll, timesOnce } = this.chunk;
    const item = items[position];
    const { source, reference, referenceName, companions } = item;
    const path = typeof source === "string" ? source : item.name;
    const referenceOptions = item.oracle ? withoutInputLimit : withDecompression;
    const largestDigested = hasRivals ? Number.POSITIVE_INFINITY : SMALL_ANSWER_BYTES;
    return {
      item,
      content,
      reference:
        reference === undefined
          ? undefined
          : readSource(reference, referenceName, referenceOptions(plan), memory.reference),
      checksReference: !timing && !plan.interactor,
      digestsAnswersUpTo: timing && !timing.counting ? undefined : largestDigested,
      digestsAll,
      context: {
        limits,
        calls: item.calls,
        seed: item.seed,
        path: plan.decompress && path ? withoutArchiveSuffix(path) : path,
        companions: companions && readCompanions(companions, plan),
        testGroup: item.testGroup,
        process: item.process,
        position,
        answerBuffer: memory.answer,
        startBy: this.progress.startBy(position),
        hasSecondTry: this.chunk.try === "first" && !item.capMs,
        hasConcurrentItems: this.itemsAtOnce > 1,
        timesOnce,
        recording: timing ? "never" : "unless quick",
      },
    };
  }

  /** Takes an item through the general pipeline. */
  private async runItem(position: number, memory: ItemMemory, itemVariants: number[] | undefined): Promise<void> {
    const { chunk, progress } = this;
    const item = chunk.items[position];
    const content = isRecipe(item.source)
      ? await unlessTooLate(generate(this.pipeline, item.source, progress.startBy(position)))
      : readSource(item.source, item.name, chunk.plan, memory.instance);
    if (!content) return progress.handBack(position, itemVariants);
    const size = content.bytes?.length ?? 0;
    this.bytesInFlight += size;
    const pipeline = pipelineForItem(this.pipeline, item, chunk);
    const tasks = await validateInstance(pipeline, this.testCaseAt(position, content, pipeline, memory));
    if (tasks instanceof Tasks) await this.runTasks(position, tasks, itemVariants, content.bytes);
    else progress.addOutcome(position, tasks, itemVariants ?? this.variants, content.bytes);
    this.bytesInFlight -= size;
  }

  /** Runs an item's tasks, and hands back those that a pause leaves. An item that never began goes back as is. */
  private async runTasks(
    position: number,
    tasks: Tasks,
    itemVariants: number[] | undefined,
    input?: Uint8Array,
  ): Promise<void> {
    const { chunk, progress } = this;
    const runnable = tasks.runnableVariants(itemVariants ?? this.variants);
    if (runnable.length === 0) return progress.skipItem(position);
    const oracleOutcome = tasks.needsOracle && (await unlessTooLate(tasks.askOracle()));
    if (oracleOutcome === undefined) return progress.handBack(position, itemVariants);
    const oracle = oracleOutcome && !currentClash() ? oracleOutcome : undefined;
    let done = 0;
    let hasFailed = false;
    const returnsOracleFirst = oracleOutcome && chunk.oracleFirst && tasks.hasReference;
    // Once the oracle has answered, the solvers run however late it is, or the oracle's work would be lost.
    while (!returnsOracleFirst && done < runnable.length && (done === 0 || oracleOutcome || !progress.shouldPause())) {
      const outcome = await unlessTooLate(tasks.run(runnable[done]));
      if (!outcome) break;
      hasFailed ||= !isSuccess(outcome.result.verdict);
      progress.addOutcome(position, outcome, [runnable[done++]], input);
    }
    if (done < runnable.length)
      progress.handBack(position, done > 0 || oracleOutcome ? runnable.slice(done) : itemVariants);
    if (oracle) progress.addOracleReply(position, oracle, hasFailed);
  }
}

/** Timed repeats are not observed. Their first run was, and showed that the checker has all the files it needs. */
function withoutObserver(plan: Plan): Plan {
  const [checker, interactor] = [plan.checker, plan.interactor].map(
    (spec) => spec && { ...spec, ignoresReference: true },
  );
  return { ...plan, observer: undefined, checker, interactor };
}

export async function runChunk(requested: Chunk, slot: Slot): Promise<ChunkOutcome> {
  const chunk =
    requested.timing && requested.plan.observer ? { ...requested, plan: withoutObserver(requested.plan) } : requested;
  const { plan, variants, timing: { counting } = {} } = chunk;
  const run = async (): Promise<ChunkOutcome> => {
    const pipeline = await openPipeline(plan, variants, slot);
    if (counting) pipeline.solvers = (await import("./counting/solvers.ts")).countingSolvers(chunk, counting);
    return new ChunkRun(chunk, pipeline).run();
  };
  return plan.observer ? withClaims(plan.observer, run) : run();
}
