// A chunk on its way to a worker and back: paths become bytes going out, and answers become files coming home.

import { basename } from "node:path";
import { getOrAdd, groupBy } from "../../core/lists.ts";
import { encodeResults, fromRow, NO_SOLVER, type Result } from "../../core/result.ts";
import { MIB } from "../../core/units.ts";
import { LOG_STREAMS } from "../../engine/logs.ts";
import { type Content, type Item, oracleOf, type Plan, type SolverSpec, takesProblem } from "../../engine/protocol.ts";
import { below, readContent } from "../../engine/sources/file.ts";
import { isRecipe } from "../../engine/sources/read.ts";
import { TaskFiles } from "../../engine/task-files.ts";
import type { ChunkReply, ChunkRequest } from "../backend.ts";
import { describePlan } from "./matching.ts";
import type { Done, Order } from "./messages.ts";
import { pack, TooLargeToSend, unpack } from "./packed.ts";

/** A chunk takes no further item past this many bytes, and hands the others back. */
const CHUNK_BYTES = 8 * MIB;

export type OrderBody = Omit<Order, "run" | "sitting" | "chunk">;

/** An item that is too large goes as a refusal, which gives it its one row. */
export async function packChunk(chunk: ChunkRequest): Promise<OrderBody> {
  try {
    return await orderOf(chunk);
  } catch (error) {
    if (!(error instanceof TooLargeToSend) || chunk.indivisible) throw error;
    if (chunk.items.length > 1) return packChunk({ ...chunk, items: chunk.items.slice(0, 1) });
    const { instance, solvers } = chunk.items[0];
    return orderOf({ ...chunk, items: [{ instance, solvers, source: { refusal: error.message } }] });
  }
}

async function orderOf(chunk: ChunkRequest): Promise<OrderBody> {
  const { plan, items: given, answers, logs, worker: _, ...settings } = chunk;
  const contents: Content[] = [];
  const indexes = new Map<Item["source"], number>();
  let bytes = 0;
  const indexOf = (source: Item["source"]): number =>
    getOrAdd(indexes, source, () => {
      if (isRecipe(source)) throw new Error("only files can be sent to a worker");
      const content = typeof source === "string" ? readContent(below(plan.cwd, source), plan.inputBytes) : source;
      bytes += "bytes" in content ? content.bytes.length : 0;
      return contents.push(content) - 1;
    });
  const hasPrograms = [...plan.solvers, oracleOf(plan)].some((solver) => solver?.kind === "program");
  const items: Order["items"] = [];
  for (const { instance, source, reference, fromOracle, testGroup, solvers, calls } of given) {
    if (bytes > CHUNK_BYTES && !settings.indivisible) break;
    items.push({
      instance,
      file: indexOf(source),
      name: (hasPrograms || plan.decompress) && typeof source === "string" ? basename(source) : undefined,
      reference: reference === undefined ? undefined : indexOf(reference),
      referenceName: plan.decompress && typeof reference === "string" ? basename(reference) : undefined,
      fromOracle,
      testGroup,
      solvers,
      calls,
    });
  }
  return {
    needs: describePlan(plan),
    limits: plan.limits,
    returnAnswers: answers !== undefined,
    returnLogs: logs !== undefined,
    settings,
    items,
    files: contents.map((content) => ({
      size: content.size,
      modified: content.modified,
      refusal: "refusal" in content ? content.refusal : undefined,
    })),
    contents: await pack(contents.map((content) => ("bytes" in content ? content.bytes : new Uint8Array(0)))),
  };
}

export async function unpackChunk(order: Order, plan: Plan): Promise<ChunkRequest> {
  const blobs = await unpack(order.contents);
  const contents = order.files.map(
    ({ refusal, ...facts }, file): Content =>
      refusal === undefined ? { ...facts, bytes: blobs[file] } : { ...facts, refusal },
  );
  const items = order.items.map(({ file, reference, ...item }): Item => {
    return { ...item, source: contents[file], reference: reference === undefined ? undefined : contents[reference] };
  });
  return {
    plan,
    items,
    answers: order.returnAnswers ? "returned" : undefined,
    logs: order.returnLogs ? "returned" : undefined,
    ...order.settings,
  };
}

export type DoneBody = Omit<Done, "run" | "sitting" | "chunk" | "worker" | "machine">;

export async function packOutcome(reply: ChunkReply): Promise<DoneBody> {
  const { results, answers, logs, passedOver, busyMs, waitedMs, probeMs } = reply;
  const files = [
    ...answers.map((bytes, row) => ({ row, kind: "answer" as const, bytes })),
    ...logs.flatMap((log, row) => LOG_STREAMS.map((kind) => ({ row, kind, bytes: log?.[kind] }))),
    ...reply.oracleAnswers.map(([row, bytes]) => ({ row, kind: "oracle" as const, bytes })),
  ].filter(({ kind, bytes }) => bytes && (kind === "answer" || kind === "oracle" || bytes.length > 0));
  const [rest, starved] = [reply.rest, reply.starved].map((items) =>
    items.map(({ instance, solvers }) => ({ instance, solvers })),
  );
  return {
    outcome: "done",
    rows: JSON.parse(results),
    files: files.map(({ row, kind }) => [row, kind]),
    contents: await pack(files.map(({ bytes }) => bytes as Uint8Array)),
    ...{ passedOver, rest, starved, busyMs, waitedMs, probeMs },
  };
}

/** A task that a reply passes over in silence would be missing from a run that calls itself finished. */
function requireEveryTask(
  items: Item[],
  { solvers }: Plan,
  results: Result[],
  { rest, starved, passedOver }: Done,
): void {
  const resultsOf = groupBy(results, ({ instance }) => instance);
  const handedBack = groupBy([...rest, ...starved], ({ instance }) => instance);
  for (const item of items) {
    const [own, back] = [resultsOf.get(item.instance) ?? [], handedBack.get(item.instance) ?? []];
    const wanted = item.solvers ?? [...solvers.keys()];
    const covered = new Set([...own.map(({ solver }) => solver), ...back.flatMap((again) => again.solvers ?? wanted)]);
    if (covered.has(NO_SOLVER) || passedOver.includes(item.instance)) continue;
    const isDue = (solver: number): boolean => own.length > 0 && takesProblem(solvers[solver], own[0].problem);
    if (covered.size === 0 || wanted.some((solver) => !covered.has(solver) && isDue(solver)))
      throw new Error("it leaves out a task that it was given");
  }
}

/** `sent` is how many of the chunk's items went out. */
export async function unpackOutcome(done: Done, chunk: ChunkRequest, sent: number): Promise<ChunkReply> {
  const { plan } = chunk;
  const items = new Map(chunk.items.map((item) => [item.instance, item]));
  const itemOf = (instance: number, solver = 0): Item => {
    const item = items.get(instance);
    if (!item || solver >= plan.solvers.length) throw new Error("it names a task that it was not given");
    return item;
  };
  const results = done.rows.map(fromRow);
  for (const result of results) {
    itemOf(result.instance, result.solver);
    result.answered = false;
    result.extras = { ...result.extras, host: done.machine.host };
  }
  requireEveryTask(chunk.items.slice(0, sent), plan, results, done);
  const folder = [chunk.answers, chunk.logs].find((place) => typeof place === "object");
  if (folder) {
    const files = new TaskFiles(plan.cwd, folder);
    for (const [index, bytes] of (await unpack(done.contents)).entries()) {
      const [row, kind] = done.files[index];
      if (kind === "oracle") {
        files.keepOracleAnswer(itemOf(row).source as string, oracleOf(plan) as SolverSpec, bytes);
        continue;
      }
      const result = results[row];
      const [answer, logs] = kind === "answer" ? [bytes] : [undefined, { [kind]: bytes }];
      files.keep(result, itemOf(result.instance).source as string, plan.solvers[result.solver], answer, logs);
    }
  }
  const handedBack = (some: Done["rest"]): Item[] =>
    some.map(({ instance, solvers }) => ({ ...itemOf(instance), solvers }));
  return {
    results: encodeResults(results),
    answers: [],
    logs: [],
    oracleAnswers: [],
    evidence: [],
    passedOver: done.passedOver.filter((instance) => items.has(instance)),
    rest: [...handedBack(done.rest), ...chunk.items.slice(sent)],
    starved: handedBack(done.starved),
    waitedMs: done.waitedMs,
    busyMs: done.busyMs,
    probeMs: done.probeMs,
    worker: done.worker,
  };
}
