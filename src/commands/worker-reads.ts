// What a worker tells a coordinator of the files that a chunk's tasks have read.
import type { ChunkReply } from "../backends/backend.ts";
import type { WorkerReads } from "../backends/redis/read-sets.ts";
import { tryStat } from "../core/files.ts";
import { groupBy, without } from "../core/lists.ts";
import { columnsOver } from "../core/result-columns.ts";
import type { Chunk } from "../engine/items.ts";
import { extensionListing } from "../engine/observing/reads.ts";
import { baseSolverLabel, listCodeParts, type SolverSpec } from "../engine/protocol.ts";
import { isCode } from "../plan/languages.ts";
import type { Planned } from "../plan/plan.ts";
import { projectTreeLister } from "../plan/project-tree.ts";
import { currentFileState, describeReadPath, FileChanged, snapshotReadSet } from "../plan/read-set.ts";
import { decodeRanges, encodeRanges, type FileVersion, sha256FromState } from "../record/file-table.ts";
import { isUnobserved } from "./unobserved-jobs.ts";

function programsIn(chunk: Chunk, { reads, results }: ChunkReply, { recorder }: Planned): WorkerReads["programs"] {
  const { variant } = columnsOver(results.cells);
  const solverAt = (row: number): string => baseSolverLabel(chunk.variants.get(variant[row]) as SolverSpec);
  return reads.flatMap(({ reader, rows, reads: { programs } }) =>
    [...new Set(reader === "solver" ? rows.map(solverAt) : [reader])].flatMap((user) =>
      programs.map((path) => ({ path, sha256: sha256FromState(recorder.recordedState(path)), user })),
    ),
  );
}

/** Of one extension in one folder. More are taken for instances, which a worker has no other way to know. */
const MOST_DATA_FILES = 100;

/** What a worker's tasks can have read, where that is not observed. */
class WorkerTree {
  /** As a read set. */
  readonly code: string;
  private data: string[];
  private hasRun = false;

  constructor({ plan, variants, recorder }: Planned) {
    const { files } = projectTreeLister(plan, variants, new Set())();
    const code = files.filter(isCode);
    const kinds = [...groupBy(without(files, code), extensionListing).values()];
    this.code = encodeRanges(recorder.add(snapshotReadSet(code)));
    this.data = kinds.flatMap((own) => (own.length > MOST_DATA_FILES ? [] : own));
  }

  /** Less the files that changed during the first chunk, which are the tasks' logs and scratch files. */
  dataAfter(began: number): FileVersion[] {
    if (!this.hasRun) this.data = this.data.filter((path) => Number(tryStat(path)?.ctimeMs) < began);
    this.hasRun = true;
    return this.data.map((path) => [path, currentFileState(path)]);
  }
}

/** The function gives the name of a file where that has changed since the worker first read it. */
export function readsOfWorker(
  planned: Planned,
): (chunk: Chunk, reply: ChunkReply, began: number) => WorkerReads | string {
  const { recorder } = planned;
  /** What timed repeats read again. */
  const seen = new Set<string>();
  let tree = isUnobserved(planned) ? new WorkerTree(planned) : undefined;

  function describe(chunk: Chunk, reply: ChunkReply, began: number): WorkerReads {
    const built = listCodeParts(chunk.plan, chunk.variants.values()).map(({ read }) => read);
    if (reply.reads.some(({ reads }) => reads.isUnobservable)) tree ??= new WorkerTree(planned);
    for (const { reads, reader } of reply.reads) recorder.addWrites(reads, reader);
    const byTasks = reply.reads.map(({ reads, ...others }) => {
      const numbers = recorder.addReads(reads, others.reader);
      seen.add(encodeRanges(numbers));
      // What a task has made here, the coordinator need not have.
      const files = recorder.table
        .inputsIn(encodeRanges(without(numbers, decodeRanges(built))))
        .filter(([path]) => !recorder.isWritten(path));
      return { ...others, files, overwrites: reads.overwritten !== undefined };
    });
    if (chunk.timing || tree) recorder.wereTouched([...seen, tree?.code]);
    const files = recorder.table.versionsIn([...built, tree?.code]).filter(([, state]) => sha256FromState(state));
    return { planned: files, data: tree?.dataAfter(began), byTasks, programs: programsIn(chunk, reply, planned) };
  }

  return (chunk, reply, began) => {
    try {
      return describe(chunk, reply, began);
    } catch (error) {
      if (error instanceof FileChanged) return describeReadPath(error.path);
      throw error;
    }
  };
}
