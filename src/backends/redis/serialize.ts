// Turns a chunk into an order for a worker, and the worker's outcome back into a reply. The two machines share no
// files, so an order carries the bytes of its instances, and the coordinator writes the answers and logs.

import { basename } from "node:path";
import { archiveSuffix } from "../../core/archives.ts";
import { getOrAdd, range } from "../../core/lists.ts";
import { NO_VARIANT, type Result, type Task, taskId } from "../../core/result.ts";
import { fromStored, packResults, toStored, unpackResults } from "../../core/result-columns.ts";
import { MIB } from "../../core/units.ts";
import type { Chunk, Content, Item } from "../../engine/items.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import { oracleSpec, type SolverSpec, takesProblem } from "../../engine/protocol.ts";
import { joinToCwd, readContent } from "../../engine/sources/file.ts";
import { isRecipe } from "../../engine/sources/read.ts";
import { TaskFiles, type TaskName } from "../../engine/task-files.ts";
import type { ChunkReply } from "../backend.ts";
import { describePlan } from "./matching.ts";
import type { Done, Order } from "./messages.ts";
import { pack, TooLargeToSend, unpack } from "./packed.ts";
import { unpackReads } from "./read-sets.ts";

/** An order takes no further item once it has this many bytes. The other items go back to the driver. */
const MAX_ORDER_BYTES = 8 * MIB;

type OrderBody = Omit<Order, "run" | "sitting" | "chunk">;

/**
 * If the order is too large, only the first item is sent. If that is too large alone, it is sent as a refusal, so that
 * it still gets a row in the results.
 */
export async function packChunk(chunk: Chunk): Promise<OrderBody> {
  try {
    return await buildOrder(chunk);
  } catch (error) {
    if (!(error instanceof TooLargeToSend) || chunk.timing) throw error;
    if (chunk.items.length > 1) return packChunk({ ...chunk, items: chunk.items.slice(0, 1) });
    const { instance, variants } = chunk.items[0];
    return buildOrder({ ...chunk, items: [{ instance, variants, source: { refusal: error.message } }] });
  }
}

async function buildOrder(chunk: Chunk): Promise<OrderBody> {
  const { plan, variants, items: given, answers, logs, ...settings } = chunk;
  const contents: Content[] = [];
  const indexes = new Map<Item["source"], number>();
  let bytes = 0;
  const fileIndex = (source: Item["source"], isInput = true): number =>
    getOrAdd(indexes, source, () => {
      if (isRecipe(source)) throw new Error("only files can be sent to a worker");
      const limit = isInput ? plan.inputBytes : undefined;
      const content = typeof source === "string" ? readContent(joinToCwd(plan.cwd, source), limit) : source;
      bytes += content.bytes?.length ?? 0;
      return contents.push(content) - 1;
    });
  const hasPrograms = [...variants.values(), oracleSpec(plan)].some((solver) => solver?.kind === "program");
  const items: Order["items"] = [];
  for (const item of given) {
    if (bytes > MAX_ORDER_BYTES && !settings.timing) break;
    const { source, reference, companions, timedOut: _, earlier: __, ...unchanged } = item;
    items.push({
      ...unchanged,
      file: fileIndex(source),
      name: (hasPrograms || plan.decompress) && typeof source === "string" ? basename(source) : undefined,
      reference: reference === undefined ? undefined : fileIndex(reference, !item.oracle),
      referenceName: typeof reference === "string" && archiveSuffix(reference) ? basename(reference) : undefined,
      companions: companions?.map(({ name, source: path }) => ({ name, file: fileIndex(path) })),
    });
  }
  return {
    needs: describePlan(plan, [...variants.values()]),
    variants: [...variants.keys()],
    limits: plan.limits,
    returnAnswers: answers !== undefined,
    returnLogs: logs !== undefined,
    settings,
    items,
    files: contents.map(({ size, modified, refusal }) => ({ size, modified, refusal })),
    contents: await pack(contents.map((content) => content.bytes ?? new Uint8Array(0))),
  };
}

export async function unpackChunk(order: Order, parts: Pick<Chunk, "plan" | "variants">): Promise<Chunk> {
  const blobs = await unpack(order.contents);
  const contents = order.files.map(
    ({ refusal, ...facts }, file): Content =>
      refusal === undefined ? { ...facts, bytes: blobs[file] } : { ...facts, refusal },
  );
  const items = order.items.map(({ file, reference, companions, ...item }): Item => {
    return {
      ...item,
      companions: companions?.map((companion) => ({ name: companion.name, source: contents[companion.file] })),
      source: contents[file],
      reference: reference === undefined ? undefined : contents[reference],
    };
  });
  return {
    ...parts,
    items,
    answers: order.returnAnswers ? "returned" : undefined,
    logs: order.returnLogs ? "returned" : undefined,
    ...order.settings,
  };
}

export type DoneBody = Omit<Done, "run" | "sitting" | "chunk" | "worker" | "machine">;

export async function packOutcome(
  reply: ChunkReply,
  read: Pick<Done, "planned" | "data" | "reads" | "programs">,
): Promise<DoneBody> {
  const { results, returned, oracleReplies, clash, ...unchanged } = reply;
  const files: [Done["files"][number], Uint8Array][] = [];
  const oracleFaults: Done["oracleFaults"] = [];
  for (const { row, answer, ...logs } of returned) {
    if (answer) files.push([[row, "answer"], answer]);
    for (const stream of LOG_STREAMS) if (logs[stream]?.length) files.push([[row, stream], logs[stream]]);
  }
  for (const [instance, reply] of oracleReplies) {
    if ("answer" in reply) files.push([[instance, "oracle"], reply.answer]);
    else oracleFaults.push([instance, reply.fault]);
  }
  return {
    ...unchanged,
    ...read,
    clash: clash && basename(clash),
    outcome: "done",
    results: toStored(results),
    oracleFaults,
    files: files.map(([name]) => name),
    contents: await pack(files.map(([, bytes]) => bytes)),
  };
}

/** A pseudo-task that stands for all the tasks of an instance. */
const wholeInstance = (instance: number): Task => ({ instance, variant: NO_VARIANT });

function isValidResult({ verdict, problem, n, bytes, modified, solveMs = 0, checkMs = 0 }: Result): boolean {
  const figures = [n, bytes, modified, solveMs, checkMs];
  const areFinite = figures.every((figure = 0) => Number.isFinite(figure));
  return verdict !== undefined && problem !== undefined && areFinite && solveMs >= 0 && checkMs >= 0;
}

/**
 * Throws unless the reply accounts for exactly the tasks that were sent. A task that it silently left out would be
 * missing from a run that claims to be finished.
 */
function requireGivenTasks(items: Item[], { variants }: Chunk, results: Result[], done: Done): void {
  const itemTasks = ({ instance, seed, variants: itemVariants = [...variants.keys()] }: Item): Task[] =>
    itemVariants.map((variant) => ({ instance, variant, seed }));
  const given = new Set(items.flatMap((item) => [...itemTasks(item), wholeInstance(item.instance)]).map(taskId));
  // A position that is out of range becomes the instance -1, which fails the check against `given`.
  const handedBack = [...done.rest, ...done.starved].flatMap(({ position, variants: leftVariants }) =>
    items[position]
      ? itemTasks({ ...items[position], variants: leftVariants ?? items[position].variants })
      : wholeInstance(-1),
  );
  const passedOver = done.passedOver.map((position) => wholeInstance(items[position]?.instance ?? -1));
  const covered = new Set([...results, ...handedBack, ...passedOver].map(taskId));
  const named = [...covered, ...done.oracleFaults.map(([instance]) => taskId(wholeInstance(instance)))];
  if (named.some((task) => !given.has(task))) throw new Error("it names a task that it was not given");
  if (!results.every(isValidResult)) throw new Error("a result makes no sense");
  const problems = new Map(results.map(({ instance, problem }) => [instance, problem]));
  for (const item of items) {
    const problem = problems.get(item.instance);
    const missing = itemTasks(item).filter((task) => !covered.has(taskId(task)));
    // Only a result tells the instance's problem. A variant that does not take that problem owes no result.
    const isOwed =
      problem === undefined
        ? missing.length === itemTasks(item).length
        : missing.some(({ variant }) => takesProblem(variants.get(variant) as SolverSpec, problem));
    if (isOwed && !covered.has(taskId(wholeInstance(item.instance))))
      throw new Error("it leaves out a task that it was given");
  }
}

/** Checks a worker's outcome and writes its answers and logs. `sent` is how many of the chunk's items were sent. */
export async function unpackOutcome(done: Done, chunk: Chunk, sent: number): Promise<ChunkReply> {
  const { passedOver, starved, busyMs, probeMs, machine } = done;
  const items = chunk.items.slice(0, sent);
  const results = unpackResults(fromStored(done.results));
  requireGivenTasks(items, chunk, results, done);
  for (const result of results) {
    result.answered = false;
    result.notes = { ...result.notes, host: machine.host };
  }
  const paths = new Map(items.map(({ instance, source }) => [instance, source as string]));
  const folder = [chunk.answers, chunk.logs].find((place) => typeof place === "object");
  const files = folder && new TaskFiles(chunk.plan.cwd, folder);
  const taskName = (result: Result | undefined): TaskName | undefined => {
    const solver = result && chunk.variants.get(result.variant)?.label;
    return result && solver !== undefined
      ? { instance: `${paths.get(result.instance)}`, solver, seed: result.seed }
      : undefined;
  };
  for (const task of results.map(taskName)) if (task) files?.clearEarlier(task);
  const oracleReplies: ChunkReply["oracleReplies"] = done.oracleFaults.map(([instance, fault]) => [
    instance,
    { fault },
  ]);
  for (const [index, bytes] of (await unpack(done.contents)).entries()) {
    const [row, kind] = done.files[index];
    if (kind === "oracle" && paths.has(row)) {
      oracleReplies.push([row, { answer: bytes }]);
      continue;
    }
    const task = kind === "oracle" ? undefined : taskName(results[row]);
    if (!task) throw new Error("a file belongs to no task");
    files?.keep(results[row], task, kind === "answer" ? bytes : undefined, { [kind]: bytes });
  }
  const unsent = range(chunk.items.length - sent).map((at) => ({ position: sent + at }));
  return {
    oracleReplies,
    passedOver,
    starved,
    busyMs,
    probeMs,
    results: packResults(results),
    reads: unpackReads(done, chunk),
    isUnobserved: done.data !== undefined,
    remotePrograms: done.programs.map((program) => ({ ...program, host: machine.host })),
    clash: done.clash,
    returned: [],
    rest: [...done.rest, ...unsent],
  };
}
