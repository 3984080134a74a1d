// The bulk loop: clean instances through built-in solvers and their checker, straight into a chunk's columns. It knows
// one verdict, AC. Any other task is left to the general pipeline in task.ts, which runs it again from its file.
//
// The work on an item is one function, since V8 compiles each hot function in each thread, at a cost of milliseconds.

import { performance } from "node:perf_hooks";
import { archiveSuffixOf } from "../core/archives.ts";
import type { ReusedBuffer } from "../core/bytes.ts";
import { ACCEPTED, VERDICTS } from "../core/verdict.ts";
import { BUILTINS, guessProblem } from "../problems/index.ts";
import type { ChunkProgress } from "./chunk-progress.ts";
import { digestsOf, paysForDigests } from "./input-digests.ts";
import type { Chunk, Content, Leftover } from "./items.ts";
import type { Pipeline } from "./parts.ts";
import type { BuiltinSolver } from "./solvers/builtin.ts";
import { below, readContent } from "./sources/file.ts";

const AC = VERDICTS.indexOf(ACCEPTED.verdict);

/** Whether the chunk asks for nothing but built-in solvers and their problem's checker. */
export function suitsBulkLoop({ plan, variants, timing, digestsAll }: Chunk): boolean {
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

  /** Takes items until the chunk ends or pauses, or until one is unfinished. One that is untouched keeps its `variants`. */
  run(): Leftover | undefined {
    for (let position = this.progress.takeItem(); position >= 0; position = this.progress.takeItem()) {
      const given = this.chunk.items[position].variants;
      const left = this.runItem(position, given ?? this.variants);
      if (left) return { position, variants: left === this.variants ? undefined : left };
    }
    return undefined;
  }

  /** Returns the variants that are left to run on the item: none, some, or the very list that it was given. */
  private runItem(position: number, variants: number[]): number[] | undefined {
    const { chunk, progress } = this;
    const { plan } = chunk;
    const item = chunk.items[position];
    const { source } = item;
    if (item.reference || item.oracle || item.earlier || item.timedOut || item.capMs || item.calls) return variants;
    if (plan.decompress && archiveSuffixOf(typeof source === "string" ? source : `${item.name}`)) return variants;
    // The system finds a file sooner by the shorter path. A recipe has no bytes.
    const content =
      typeof source === "string"
        ? readContent(process.cwd() === plan.cwd ? source : below(plan.cwd, source), plan.inputBytes, this.memory)
        : (source as Content);
    const input = content.bytes;
    const id = input && guessProblem(input);
    if (!id) return variants;
    const problem = BUILTINS[id];

    let accepted = 0;
    for (let turn = 0; turn < variants.length; turn++) {
      const solver = this.solvers.get(variants[turn]) as BuiltinSolver;
      if (solver.problem !== id) continue;
      if (accepted > 0 && progress.wantsPause()) return variants.slice(turn);
      // A built-in solver validates as it parses, so it fails on a file that is not clean.
      const answer = solver.tryOn(input, position, chunk.timesOnce);
      const { solveMs, waitedMs } = solver;
      const start = performance.now();
      const isAccepted = answer && solveMs <= plan.limits.timeoutMs && problem.check?.(input, answer) === ACCEPTED;
      const checkMs = performance.now() - start;
      if (!isAccepted) return accepted > 0 ? variants.slice(turn) : variants;

      const row = progress.rows.addEmpty(id);
      const { columns } = progress.rows;
      columns.instance[row] = item.instance;
      columns.variant[row] = variants[turn];
      columns.seed[row] = item.seed ?? -1;
      columns.n[row] = problem.size(input) as number;
      columns.bytes[row] = content.size ?? Number.NaN;
      columns.modified[row] = content.modified ?? Number.NaN;
      columns.inBounds[row] = problem.inBounds?.(input) ? 1 : 0;
      columns.verdict[row] = AC;
      columns.solveMs[row] = Math.round((solveMs - waitedMs) * 1e6) / 1e6;
      columns.checkMs[row] = Math.round(checkMs * 1e6) / 1e6;
      if (paysForDigests(solveMs, content, undefined)) progress.rows.annotate(row, digestsOf(content, undefined));
      if (waitedMs > 0 || progress.keepsFiles) progress.completeRow(position, row, answer, waitedMs);
      accepted++;
    }
    return accepted > 0 ? undefined : variants;
  }
}
