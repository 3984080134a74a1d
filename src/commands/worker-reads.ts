// What a worker tells a coordinator of the files that a chunk's tasks have read.
import type { ChunkReply } from "../backends/backend.ts";
import type { WorkerReads } from "../backends/redis/read-files.ts";
import { without } from "../core/lists.ts";
import { columnsOver } from "../core/result-columns.ts";
import type { Chunk } from "../engine/items.ts";
import { hasCode, partsOf, type SolverSpec, solverOf } from "../engine/protocol.ts";
import { isCode } from "../plan/languages.ts";
import type { Planned } from "../plan/plan.ts";
import { treeOf } from "../plan/project-tree.ts";
import { FileChanged, nameOfRead, readSetOf } from "../plan/read-set.ts";
import { numbersIn, rangesOf, sha256In } from "../record/file-table.ts";

function programsIn(chunk: Chunk, { reads, results }: ChunkReply, { recorder }: Planned): WorkerReads["programs"] {
  const { variant } = columnsOver(results.cells);
  const solverAt = (row: number): string => solverOf(chunk.variants.get(variant[row]) as SolverSpec);
  return reads.flatMap(({ reader, rows, reads: { programs } }) =>
    [...new Set(reader === "solver" ? rows.map(solverAt) : [reader])].flatMap((user) =>
      programs.map((path) => ({ path, sha256: sha256In(recorder.versionOf(path)), user })),
    ),
  );
}

/** The function gives the name of a file where that has changed since the worker first read it. */
export function readsOfWorker(planned: Planned): (chunk: Chunk, reply: ChunkReply) => WorkerReads | string {
  const { plan, variants, recorder } = planned;
  /** What timed repeats read again. */
  const seen = new Set<string>();
  /** Where nothing is observed. A worker cannot tell data from its instances and its logs, so this is only code. */
  let unobserved: string | undefined;
  const takeTree = (): void => {
    unobserved ??= rangesOf(recorder.add(readSetOf(treeOf(plan, variants, new Set()).files.filter(isCode))));
    seen.add(unobserved);
  };
  if (!plan.observer && partsOf(plan, variants).some(hasCode)) takeTree();

  function describe(chunk: Chunk, reply: ChunkReply): WorkerReads {
    const built = partsOf(chunk.plan, chunk.variants.values()).map(({ read }) => read);
    if (reply.reads.some(({ reads }) => reads.isHidden)) takeTree();
    for (const { reads } of reply.reads) recorder.addWrites(reads);
    const byTasks = reply.reads.map(({ reads, ...others }) => {
      const numbers = recorder.addReads(reads, others.reader);
      seen.add(rangesOf(numbers));
      const files = recorder.table.inputsIn(rangesOf(without(numbers, numbersIn(built))));
      return { ...others, files, overwrites: reads.overwritten !== undefined };
    });
    if (chunk.timing || unobserved !== undefined) recorder.wereTouched([...seen]);
    const files = recorder.table.versionsIn([...built, unobserved]).filter(([, state]) => sha256In(state));
    return { planned: files, byTasks, programs: programsIn(chunk, reply, planned) };
  }

  return (chunk, reply) => {
    try {
      return describe(chunk, reply);
    } catch (error) {
      if (error instanceof FileChanged) return nameOfRead(error.paths[0]);
      throw error;
    }
  };
}
