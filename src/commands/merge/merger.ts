// Makes one record of the parts that `merge` is given, or throws if they do not belong together.
//
// The parts are read twice, and only one is in memory at a time. The first pass leaves out their results, and finds the
// instances and the solvers of the whole. The second joins the results.

import { resolve } from "node:path";
import { SolvepoolError } from "../../core/errors.ts";
import { range } from "../../core/lists.ts";
import type { CommandOptions } from "../../core/options.ts";
import type { Result } from "../../core/result.ts";
import { isSolverFault, isSuccess } from "../../core/verdict.ts";
import { compact, counted, listedBriefly } from "../../core/words.ts";
import type { VariantSpec } from "../../engine/protocol.ts";
import { ScratchFiles } from "../../journal/job-journals.ts";
import { PartJoiner } from "../../journal/join.ts";
import { notePassedOver } from "../../plan/discover/discover.ts";
import { PartChecker } from "../../plan/part-checker.ts";
import { type Entry, placeInSet, type RunEnd, type RunStart } from "../../record/entries.ts";
import { RunRecord } from "../../record/record.ts";
import { Coverage, InstanceSet, requireSameContents } from "./instances.ts";
import { EmptyPartError, type Part, PartReader } from "./parts.ts";
import { mergeStarts } from "./start.ts";
import type { FileSource } from "./task-files.ts";

export interface MergeRequest extends CommandOptions<"merge"> {
  commandLine?: string[];
}

/** What the first pass keeps of a part. */
export interface Outline extends Pick<Part, "folder" | "shard"> {
  start: RunStart;
  solvers: string[];
  end: RunEnd | undefined;
  isFinished: boolean;
}

export class Merger {
  readonly record: RunRecord;
  /** The entries that are in the record, and that a journal does not begin with. */
  readonly laterEntries: Entry[] = [];
  readonly outlines: Outline[] = [];
  private readonly emptyParts: string[] = [];
  private readonly reader = new PartReader();
  private readonly checker = new PartChecker();
  private readonly coverage = new Coverage();
  private readonly joiner: PartJoiner;
  /** The record's number for each place in the whole set. */
  private readonly numbers: Int32Array;
  /** The part that each row is from. */
  readonly sources: FileSource[] = [];
  private lastInstance = -1;
  private lastSource: FileSource | undefined;

  /** The first pass. */
  constructor(folders: string[], options: MergeRequest) {
    const [set, scratch] = [new InstanceSet(), new ScratchFiles(false)];
    const variants = new Map<string, VariantSpec>();
    let first: RunRecord | undefined;
    for (const folder of folders) {
      const part = this.readUnlessEmpty(folder);
      if (!part) continue;
      const { record } = part;
      first ??= record;
      this.checker.add(folder, record, part.madeIn);
      set.add(part);
      const shared = scratch.add(record);
      if (shared)
        throw new SolvepoolError(
          `${folder} and another part ran side by side, and the tasks of both wrote ${shared}, so they may have read each other's; run them again with --private-dir`,
        );
      for (const spec of record.variants) if (!variants.has(spec.key)) variants.set(spec.key, spec);
      this.outlines.push({
        folder,
        solvers: record.variants.map(({ label }) => label),
        shard: part.shard,
        start: record.start,
        end: record.end,
        isFinished: record.finished,
      });
    }
    if (!first) throw new SolvepoolError(`the journal of ${listedBriefly(this.emptyParts)} has no run`);
    set.requireSame();
    const { instances, numbers } = set.number();
    this.numbers = numbers;
    const placed = this.outlines.map((outline) => ({ ...outline, findInstance: this.instanceFinder(outline.shard) }));
    const others = variants.size > first.variants.length ? [...variants.values()] : undefined;
    const start = { ...mergeStarts(placed, instances.length, others, options), commandLine: options.commandLine ?? [] };
    // The first part's files keep their numbers, to which the plan and its variants refer.
    this.record = new RunRecord(start, first.variants, instances, undefined, first.files);
    this.joiner = new PartJoiner(this.record, (entry) => {
      if (entry.type === "epoch" || entry.type === "counts" || entry.type === "remembers")
        this.laterEntries.push(entry);
      this.record.apply(entry);
    });
    if (others) for (const { folder } of this.outlines) this.joiner.addVariants(this.reader.read(folder, false).record);
  }

  /** The second pass. Finished parts come first, and of those the latest, since the first to have a task gives it. */
  joinResults(): void {
    const startTime = ({ start }: Outline): number => Date.parse(start.startedAt);
    const order = this.outlines.toSorted((a, b) => +b.isFinished - +a.isFinished || startTime(b) - startTime(a));
    for (const { folder } of order) {
      const part = this.reader.read(folder, true);
      const { record, shard, naming } = part;
      this.checker.add(folder, record, part.madeIn);
      this.coverage.add(part);
      // A lost line of a benchmark may have held a repeat that overturned a verdict.
      if (record.damage && record.start.command === "bench") continue;
      const labels: string[] = [];
      for (const [own, variant] of this.joiner.addVariants(record).entries()) labels[variant] = naming.labels[own];
      const source = { ...naming, folder, labels, root: resolve(this.outlines[0].shard.root, naming.root) };
      const findInstance = this.instanceFinder(shard);
      this.joiner.add(record, { findInstance, takes: (result) => this.takes(result, source) });
    }
    this.joiner.addEpochs();
  }

  /** `lost` is how many answers and logs the parts should have, and lack. */
  buildEnd(lost: number): Entry {
    const { outlines, record } = this;
    const ends = outlines.flatMap(({ end }) => end ?? []);
    const lacking = this.coverage.describeLack(this.emptyParts);
    const otherProblems = { count: 0, examples: [] };
    const hasOtherProblems = !lacking && ends.some((end) => end.otherProblems.count > 0);
    for (const instance of range(hasOtherProblems ? record.instanceCount : 0))
      if (record.results.instanceProblem(instance) === undefined)
        notePassedOver(otherProblems, record.instances[instance]);
    const warnings = compact(
      ...new Set(ends.flatMap(({ warnings = [] }) => warnings)),
      lost > 0 &&
        `the parts lack ${counted(lost, "answer or log", "answers or logs")}; --resume runs those tasks again`,
    );
    const remotePrograms = ends.flatMap((end) => end.remotePrograms ?? []);
    const wallMs = Math.max(0, ...ends.map((end) => end.wallMs));
    const { workers, processor } = this.joiner;
    return {
      type: "end",
      finished: !lacking,
      lacking,
      wallMs,
      otherProblems,
      workers,
      processor,
      remotePrograms,
      warnings,
    };
  }

  private readUnlessEmpty(folder: string): Part | undefined {
    try {
      return this.reader.read(folder, false);
    } catch (error) {
      if (!(error instanceof EmptyPartError)) throw error;
      this.emptyParts.push(folder);
      return undefined;
    }
  }

  private instanceFinder(shard: Part["shard"]): (instance: number) => number | undefined {
    return (instance) => {
      const number = this.numbers[placeInSet(shard, instance)];
      return number >= 0 ? number : undefined;
    };
  }

  /** A task counts once. Its first result stands, unless that would hide a fault that the solver has shown. */
  private takes(result: Result, source: FileSource): boolean {
    const { results, instances } = this.record;
    const { instance } = result;
    // A part gives an instance's results one after another, so only the first needs the check.
    const [row] = instance === this.lastInstance && source === this.lastSource ? [] : results.instanceRows(instance);
    [this.lastInstance, this.lastSource] = [instance, source];
    if (row !== undefined)
      requireSameContents([results.read(row), result], [this.sources[row].folder, source.folder], instances[instance]);
    const earlier = results.get(result);
    const isTaken = !earlier || (isSuccess(earlier.verdict) && isSolverFault(result.verdict));
    if (isTaken) this.sources.push(source);
    return isTaken;
  }
}
