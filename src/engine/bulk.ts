// The bulk loop takes clean instances through built-in solvers and their checker, straight into a chunk's columns. Its
// only verdict is AC. It leaves any other task to the general pipeline in task.ts, which reads the file again.
//
// The work on an item is a single function, since V8 spends milliseconds compiling each hot function in each thread.

import { performance } from "node:perf_hooks";
import { archiveSuffix } from "../core/archives.ts";
import type { ReusedBuffer } from "../core/bytes.ts";
import { ACCEPTED, VERDICTS } from "../core/verdict.ts";
import { BUILTINS, guessProblem } from "../problems/index.ts";
import type { ChunkProgress } from "./chunk-progress.ts";
import type { Chunk, Content, Leftover } from "./items.ts";
import type { Pipeline } from "./parts.ts";
import type { BuiltinSolver } from "./solvers/builtin.ts";
import { joinToCwd, readContent } from "./sources/file.ts";
import { inputDigests, isWorthDigesting } from "./sources/read.ts";

const AC = VERDICTS.indexOf(ACCEPTED.verdict);

/** Whether the chunk asks for nothing but built-in solvers and their problem's checker. */
export function canUseBulkLoop({ plan, variants, timing, digestsAll }: Chunk): boolean {
  const areBuiltIn = [...variants.values()].every(({ kind, patterns }) => kind === "builtin" && !patterns);
  return areBuiltIn && plan.problem.kind === "builtin" && !plan.checker && !plan.patterns && !timing && !digestsAll;
}

export class BulkLoop {
  private readonly solvers: Map<number, BuiltinSolver>;
  private readonly variants: number[];

  constructor(
    private readonly chunk: Chunk,
    pipeline: Pipeline,
    private readonly progress: ChunkProgress,
    private readonly memory: ReusedBuffer,
  ) {
    this.solvers = pipeline.solvers as Map<number, BuiltinSolver>;
    this.variants = [...pipeline.solvers.keys()];
  }

  /**
   * Runs items until the chunk ends or pauses. Returns early with an item that the general pipeline must finish. If
   * none of that item's tasks ran, the leftover has the item's original `variants`.
   */
  run(): Leftover | undefined {
    for (let position = this.progress.takeItem(); position >= 0; position = this.progress.takeItem()) {
      const given = this.chunk.items[position].variants;
      const remaining = this.runItem(position, given ?? this.variants);
      if (remaining) return { position, variants: remaining === this.variants ? undefined : remaining };
    }
    return undefined;
  }

  /** Returns the variants still to run, or undefined for none. If no task ran, it returns `variants` itself. */
  private runItem(position: number, variants: number[]): number[] | undefined {
    const { chunk, progress } = this;
    const { plan } = chunk;
    const item = chunk.items[position];
    const { source } = item;
    if (item.reference || item.oracle || item.earlier || item.timedOut || item.capMs || item.calls) return variants;
    if (plan.decompress && archiveSuffix(typeof source === "string" ? source : `${item.name}`)) return variants;
    // The system opens a relative path faster than an absolute one. A recipe has no `bytes`, and so leaves the loop.
    const content =
      typeof source === "string"
        ? readContent(process.cwd() === plan.cwd ? source : joinToCwd(plan.cwd, source), plan.inputBytes, this.memory)
        : (source as Content);
    const input = content.bytes;
    const id = input && guessProblem(input);
    if (!id) return variants;
    const problem = BUILTINS[id];

    let accepted = 0;
    for (let index = 0; index < variants.length; index++) {
      const solver = this.solvers.get(variants[index]) as BuiltinSolver;
      if (solver.problem !== id) continue;
      if (accepted > 0 && progress.shouldPause()) return variants.slice(index);
      // A built-in solver validates as it parses, so it fails on a file that is not clean.
      const answer = solver.tryOn(input, position, chunk.timesOnce);
      const { solveMs, waitedMs } = solver;
      const start = performance.now();
      const isAccepted = answer && solveMs <= plan.limits.timeoutMs && problem.check?.(input, answer) === ACCEPTED;
      const checkMs = performance.now() - start;
      if (!isAccepted) return accepted > 0 ? variants.slice(index) : variants;

      const row = progress.rows.addEmpty(id);
      const { columns } = progress.rows;
      columns.instance[row] = item.instance;
      columns.variant[row] = variants[index];
      columns.seed[row] = item.seed ?? -1;
      columns.n[row] = problem.size(input) as number;
      columns.bytes[row] = content.size ?? Number.NaN;
      columns.modified[row] = content.modified ?? Number.NaN;
      columns.inBounds[row] = problem.inBounds?.(input) ? 1 : 0;
      columns.verdict[row] = AC;
      columns.solveMs[row] = Math.round((solveMs - waitedMs) * 1e6) / 1e6;
      columns.checkMs[row] = Math.round(checkMs * 1e6) / 1e6;
      if (isWorthDigesting(solveMs, content, undefined)) progress.rows.annotate(row, inputDigests(content, undefined));
      if (waitedMs > 0 || progress.keepsFiles) progress.completeRow(position, row, answer, waitedMs);
      accepted++;
    }
    return accepted > 0 ? undefined : variants;
  }
}
