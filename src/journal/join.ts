// Joins the parts of a run into one record. Each part numbers its instances, variants and files by itself, so the work
// is to number them anew. `merge` and `--slurm` both go through here.
//
// The parts of a benchmark have run different numbers of epochs, and an epoch of the whole must cover every task. So
// the whole has as many epochs as its shortest part, and each longer part's epochs are put into that many consecutive
// blocks. No repeat is dropped or used twice, so the blocks are independent trials, and their spread is an honest error.

import { digest } from "../core/digest.ts";
import { getOrAdd, range } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { enclosingCopy, originalPath } from "../core/paths.ts";
import { NO_VARIANT, type Notes, READERS, type Result } from "../core/result.ts";
import { packResults } from "../core/result-columns.ts";
import { listed } from "../core/words.ts";
import { type Fingerprinted, listCodeParts, partEntryFile, type VariantSpec } from "../engine/protocol.ts";
import type { Entry, Sample } from "../record/entries.ts";
import { decodeRanges, encodeRanges } from "../record/file-table.ts";
import type { RunRecord } from "../record/record.ts";
import type { Samples } from "../record/samples.ts";
import { meanLog } from "../stats/describe.ts";

const ROWS_AT_ONCE = 1000;

type Epochs = Pick<Samples, "rows" | "probeMs">;

function* alignEpochs(parts: Epochs[]): Generator<{ samples: Sample[]; probeMs: number }> {
  const count = parts.length > 0 ? Math.min(...parts.map(({ rows }) => rows.length)) : 0;
  for (const epoch of range(count)) {
    const block = <T>(all: T[]): T[] =>
      all.slice(...[epoch, epoch + 1].map((end) => Math.floor((end * all.length) / count)));
    yield {
      samples: parts.flatMap(({ rows }) => block(rows).flat()),
      probeMs: Math.exp(meanLog(parts.flatMap(({ probeMs }) => block(probeMs)))),
    };
  }
}

/** The copy of the working tree that a solver or a checker of a run with revisions is in. */
const copyFolder = (part: Fingerprinted & { command?: { cwd: string } }): string | undefined =>
  enclosingCopy(part.source) ?? enclosingCopy(part.command?.cwd) ?? enclosingCopy(partEntryFile(part));

export interface PartPlacing {
  /** The whole's number for one of the part's instances, or undefined if the whole lacks it. */
  findInstance(instance: number): number | undefined;
  /** Whether to take a result, which has the whole's numbers. By default, it replaces any that the whole has. */
  takes?(result: Result): boolean;
}

export class PartJoiner {
  private readonly machines = new Map<string, Machine>();
  /** By shard. */
  private readonly processors = new Map<string, string>();
  private readonly fileNumbers = new Map<string, number>();
  private readonly variantIndexes: Map<string, number>;
  private readonly epochs: Record<"samples" | "counts", Epochs[]> = { samples: [], counts: [] };
  /** The instances that have their repeats. An instance takes them from one part, in which its solvers have met. */
  private readonly timed = new Set<number>();

  constructor(
    private readonly whole: RunRecord,
    private readonly append = (entry: Entry): void => whole.apply(entry),
  ) {
    this.variantIndexes = new Map(whole.variants.map(({ key }, index) => [key, index]));
    for (const [number, file] of whole.files.files.entries()) this.fileNumbers.set(`${file}`, number);
  }

  /** The machines that the parts ran on. */
  get workers(): Machine[] {
    return [...this.machines.values()];
  }

  /**
   * The processor that counted the parts' instructions. An instance's solvers have met on one, so their ratios hold even
   * in a mix of processors. But the counts then compare only with those of the same mix.
   */
  get processor(): string | undefined {
    const names = [...new Set(this.processors.values())].sort();
    if (names.length < 2) return names[0];
    return `${listed(names)} (mix ${digest(...[...this.processors].map(String).sort()).slice(0, 8)})`;
  }

  /** Adds the part's variants that the whole lacks, and returns the whole's number for each of the part's. */
  addVariants(part: RunRecord): number[] {
    const { whole, variantIndexes } = this;
    const renumber = this.readSetTranslator(part);
    const add = (spec: VariantSpec): number => {
      this.append({ type: "variant", index: whole.variants.length, variant: { ...spec, read: renumber(spec.read) } });
      return whole.variants.length - 1;
    };
    for (const revision of part.start.unbuilt ?? []) {
      if (!whole.start.unbuilt?.some(({ solver, commit }) => solver === revision.solver && commit === revision.commit))
        this.append({ type: "unbuilt", revision });
    }
    return part.variants.map((spec) => getOrAdd(variantIndexes, spec.key, () => add(spec)));
  }

  /** Takes over the part's results, whose notes it changes. */
  add(part: RunRecord, { findInstance, takes }: PartPlacing): void {
    const { machine, shard } = part.start;
    const { counter } = part.plan;
    if (counter) getOrAdd(this.processors, `${shard?.index}/${shard?.count}`, () => counter.processor);
    const variants = this.addVariants(part);
    const renumber = this.readSetTranslator(part);
    // Most results of a part have read the same files, and then share one object.
    const reads = new Map<string, Notes["read"]>();
    const renumberAll = (read: NonNullable<Notes["read"]>): Notes["read"] =>
      getOrAdd(reads, READERS.map((reader) => read[reader]).join(" "), () =>
        Object.fromEntries(Object.entries(read).map(([reader, set]) => [reader, renumber(set)])),
      );
    const { sortedRows } = part.results;
    for (let first = 0; first < sortedRows.length; first += ROWS_AT_ONCE) {
      const results = sortedRows.slice(first, first + ROWS_AT_ONCE).flatMap((row) => {
        const result = part.results.read(row);
        const instance = findInstance(result.instance);
        if (instance === undefined) return [];
        result.instance = instance;
        if (result.variant !== NO_VARIANT) result.variant = variants[result.variant];
        if (takes?.(result) === false) return [];
        result.notes ??= {};
        result.notes.host ??= machine.host;
        if (result.notes.read) result.notes.read = renumberAll(result.notes.read);
        return result;
      });
      if (results.length > 0) this.append({ type: "results", ...packResults(results) });
    }
    for (const worker of part.end?.workers.length ? part.end.workers : [machine])
      this.machines.set(worker.host, worker);
    for (const variant of part.memoizingVariants) this.append({ type: "remembers", variant: variants[variant] });
    this.whole.files.overwritten ??= part.files.overwritten;
    this.addRepeats(part, findInstance, variants);
  }

  /** Call this after the last part. */
  addEpochs(): void {
    for (const epoch of alignEpochs(this.epochs.samples)) this.append({ type: "epoch", ...epoch });
    for (const { samples } of alignEpochs(this.epochs.counts)) this.append({ type: "counts", samples });
  }

  /** Returns a function that turns one of the part's read sets into one of the whole. */
  private readSetTranslator(part: RunRecord): (set: string | undefined) => string | undefined {
    const { files } = this.whole;
    const copies = this.pairCopies(part);
    const toWhole = (number: number): number[] => {
      const [ownPath, state] = part.files.files[number] ?? [];
      if (ownPath === undefined || state === undefined) return [];
      const copy = copies.get(enclosingCopy(ownPath));
      const path = copy === undefined ? ownPath : copy + originalPath(ownPath);
      // A system file differs between machines, so one path may come to have several states.
      const joined = getOrAdd(this.fileNumbers, `${path},${state}`, () => {
        files.apply({ first: files.files.length, files: [[path, state]], programs: [], outputs: [] });
        if (part.files.outputs.has(number)) files.outputs.add(files.files.length - 1);
        return files.files.length - 1;
      });
      if (part.files.programs.has(number)) files.programs.add(joined);
      return [joined];
    };
    return (set) => set && encodeRanges(decodeRanges(set).flatMap(toWhole));
  }

  /** Each part has made copies of the revisions for itself. This maps them to the whole's. */
  private pairCopies(part: RunRecord): Map<string | undefined, string | undefined> {
    const shared = part.variants.filter(({ key }) => this.variantIndexes.has(key));
    const counterparts = shared.map(({ key }) => this.whole.variants[this.variantIndexes.get(key) as number]);
    const wholes = listCodeParts(this.whole.plan, counterparts).map(copyFolder);
    return new Map(listCodeParts(part.plan, shared).map((own, at) => [copyFolder(own) ?? "", wholes[at]]));
  }

  private addRepeats(part: RunRecord, findInstance: PartPlacing["findInstance"], variants: number[]): void {
    const taken = new Set<number>();
    const toWhole = ([own, variant, ...rest]: Sample): Sample[] => {
      const instance = findInstance(own);
      if (instance === undefined || this.timed.has(instance)) return [];
      taken.add(instance);
      return [[instance, variants[variant], ...rest]];
    };
    for (const kind of ["samples", "counts"] as const) {
      const rows = part[kind].rows.map((samples) => samples.flatMap(toWhole));
      if (rows.some(({ length }) => length > 0)) this.epochs[kind].push({ rows, probeMs: part[kind].probeMs });
    }
    for (const instance of taken) this.timed.add(instance);
  }
}
