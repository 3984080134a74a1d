// Runs a chunk. The bulk loop takes what it can, and the general pipeline all the rest.

import { innerName } from "../core/archives.ts";
import { ReusedBuffer } from "../core/bytes.ts";
import { range } from "../core/lists.ts";
import { MIB } from "../core/units.ts";
import { isSuccess } from "../core/verdict.ts";
import { BulkLoop, suitsBulkLoop } from "./bulk.ts";
import { ChunkProgress } from "./chunk-progress.ts";
import { limitExceeded } from "./failures.ts";
import type { Chunk, ChunkOutcome, Content, Item, Overrun } from "./items.ts";
import { clashOfThread, holdingClaims, overwritesFiles } from "./observing/observed.ts";
import { openPipeline } from "./open.ts";
import type { Pipeline, Solver } from "./parts.ts";
import { answersOnStdout, type Plan, type SolverSpec } from "./protocol.ts";
import { unlessTooLate } from "./queueing.ts";
import type { Slot } from "./slot.ts";
import { earlierSolver } from "./solvers/earlier.ts";
import { generate, isRecipe, readCompanions, readFile, unpacking } from "./sources/read.ts";
import { openTasks, Tasks, type TestCase } from "./task.ts";

/** No further item is begun while those under way have this much. Larger ones are no quicker for being queued. */
const MOST_BYTES_AHEAD = MIB / 4;

/** A lone solver's answers can be set against those of one that `--resume` adds, where a digest costs next to nothing. */
const SMALL_ANSWER = 64 * 1024;

/** The memory of an item under way. A thread keeps it from chunk to chunk. */
type ItemMemory = Record<"instance" | "reference" | "answer", ReusedBuffer>;

const memories: ItemMemory[] = [];

function memoryAt(index: number): ItemMemory {
  const buffer = (): ReusedBuffer => new ReusedBuffer({ largestKept: (8 * MIB) / index, forKernels: true });
  memories[index] ??= { instance: buffer(), reference: buffer(), answer: buffer() };
  return memories[index];
}

/** Stands in for a solver that the watchdog had to stop. */
function stopped({ problem, proves }: Solver, reason: Overrun): Solver {
  return { problem, proves, solve: (_, { limits }) => ({ answers: [], failure: limitExceeded(reason, limits) }) };
}

/** The pipeline as the item needs it: with its cap, and with stand-ins for the solvers that are not to run. */
function adapted(pipeline: Pipeline, { timedOut, earlier, capMs }: Item, { variants }: Chunk): Pipeline {
  if (!timedOut && !earlier && !capMs) return pipeline;
  const solvers = new Map(pipeline.solvers);
  for (const [index, solver] of pipeline.solvers) {
    if (timedOut?.[index]) solvers.set(index, stopped(solver, timedOut[index]));
    if (earlier?.result.variant === index)
      solvers.set(index, earlierSolver(solver, earlier, answersOnStdout(variants.get(index) as SolverSpec)));
  }
  const timeoutMs = Math.min(capMs ?? Number.POSITIVE_INFINITY, pipeline.limits.timeoutMs);
  const oracle = earlier?.needsOracle === false ? undefined : pipeline.oracle;
  return { ...pipeline, solvers, limits: { ...pipeline.limits, timeoutMs }, oracle };
}

/** The oracle's answer has met the output limit, and is no input. */
const unlimited = (plan: Plan): Plan => ({ ...plan, inputBytes: Number.POSITIVE_INFINITY });

/** How many items to have under way, so that no part's queue waits for this thread. */
function itemsAtOnce({ plan, items, stopAtFault, timing }: Chunk, { solvers, oracle, checker }: Pipeline): number {
  const depths = [...solvers.values(), oracle?.solver, checker].flatMap((part) => part?.queueDepth ?? []);
  // A checker may read a file that the solver has left, which its next task would overwrite.
  const leavesFiles = checker.queueDepth !== undefined && (!plan.observer || overwritesFiles());
  // Unpacking would compete with the solver before it for a core.
  const isOneByOne = stopAtFault || timing || plan.decompress || leavesFiles || depths.length === 0;
  return isOneByOne ? 1 : Math.min(...depths, items.length);
}

class ChunkRun {
  private readonly progress: ChunkProgress;
  private readonly variants: number[];
  private readonly itemsAtOnce: number;
  private bytesAhead = 0;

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
    await (suitsBulkLoop(chunk) ? this.runInBulk() : this.runSideBySide());
    if (chunk.plan.profile)
      for (const solver of [...pipeline.solvers.values(), pipeline.oracle?.solver])
        await solver?.flush?.(pipeline.limits);
    return this.progress.outcome();
  }

  private async runInBulk(): Promise<void> {
    const { chunk, progress } = this;
    const memory = memoryAt(0);
    const loop = new BulkLoop(chunk, this.pipeline, progress, memory.instance);
    for (let left = loop.run(); left; left = loop.run()) {
      const { position, variants } = left;
      const isBegun = variants !== chunk.items[position].variants;
      if (isBegun && progress.wantsPause()) progress.handBack(position, variants);
      else await this.runItem(position, memory, variants);
    }
  }

  /** After an error, the other items end first, so that none outlives its chunk. */
  private async runSideBySide(): Promise<void> {
    const errors: unknown[] = [];
    const work = async (index: number): Promise<void> => {
      while (errors.length === 0 && (index === 0 || this.bytesAhead <= MOST_BYTES_AHEAD)) {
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
    const reading = item.oracle ? unlimited : unpacking;
    return {
      item,
      content,
      reference:
        reference === undefined ? undefined : readFile(reference, referenceName, reading(plan), memory.reference),
      checksReference: !timing,
      digestsAnswersUpTo: timing ? undefined : hasRivals ? Number.POSITIVE_INFINITY : SMALL_ANSWER,
      digestsAll,
      context: {
        limits,
        calls: item.calls,
        seed: item.seed,
        path: plan.decompress && path ? innerName(path) : path,
        companions: companions && readCompanions(companions, plan),
        testGroup: item.testGroup,
        process: item.process,
        position,
        memory: memory.answer,
        startBy: this.progress.startBy(position),
        hasSecondTry: this.chunk.try === "first" && !item.capMs,
        isOneOfSeveral: this.itemsAtOnce > 1,
        timesOnce,
      },
    };
  }

  /** Takes an item through the general pipeline. */
  private async runItem(position: number, memory: ItemMemory, given: number[] | undefined): Promise<void> {
    const { chunk, progress } = this;
    const item = chunk.items[position];
    const content = isRecipe(item.source)
      ? await unlessTooLate(generate(this.pipeline, item.source, progress.startBy(position)))
      : readFile(item.source, item.name, chunk.plan, memory.instance);
    if (!content) return progress.handBack(position, given);
    const size = content.bytes?.length ?? 0;
    this.bytesAhead += size;
    const pipeline = adapted(this.pipeline, item, chunk);
    const tasks = await openTasks(pipeline, this.testCaseAt(position, content, pipeline, memory));
    if (tasks instanceof Tasks) await this.runTasks(position, tasks, given, content.bytes);
    else progress.addOutcome(position, tasks, given ?? this.variants, content.bytes);
    this.bytesAhead -= size;
  }

  /** The variants that a pause has left are handed back. An item of which nothing has run goes back as it came. */
  private async runTasks(
    position: number,
    tasks: Tasks,
    given: number[] | undefined,
    input?: Uint8Array,
  ): Promise<void> {
    const { chunk, progress } = this;
    const takers = tasks.takersAmong(given ?? this.variants);
    if (takers.length === 0) return progress.passOver(position);
    const asked = tasks.needsOracle && (await unlessTooLate(tasks.askOracle()));
    if (asked === undefined) return progress.handBack(position, given);
    const oracle = asked && !clashOfThread() ? asked : undefined;
    let [done, hasFailed] = [0, false];
    const waitsForOthers = asked && chunk.oracleFirst && tasks.hasReference;
    // Once the oracle has answered, the solvers follow however late it is, or its work would be lost.
    while (!waitsForOthers && done < takers.length && (done === 0 || asked || !progress.wantsPause())) {
      const outcome = await unlessTooLate(tasks.run(takers[done]));
      if (!outcome) break;
      hasFailed ||= !isSuccess(outcome.result.verdict);
      progress.addOutcome(position, outcome, [takers[done++]], input);
    }
    if (done < takers.length) progress.handBack(position, done > 0 || asked ? takers.slice(done) : given);
    if (oracle) progress.addOracleReply(position, oracle, hasFailed);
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
