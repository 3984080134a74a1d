// Finds whether an earlier result's input files have changed: the instance, the files beside it, or its reference
// answer. A file's stamp is its size and its time of modification. Where the stamp differs, its digest decides.

import { resolve } from "node:path";
import { archiveSuffix } from "../../core/archives.ts";
import { checksumFiles, computeChecksum } from "../../core/digest.ts";
import type { Result } from "../../core/result.ts";
import { type Content, contentStamp } from "../../engine/items.ts";
import { hasTestFiles, takesPath } from "../../engine/protocol.ts";
import { joinToCwd, LARGEST_FILE, readContentStamp } from "../../engine/sources/file.ts";
import {
  isUnchanged,
  type KnownFile,
  readCompanions,
  readSource,
  type SourceOptions,
  withDecompression,
} from "../../engine/sources/read.ts";
import type { Workload } from "../../plan/workload.ts";
import type { RunStart } from "../../record/entries.ts";

export class InputComparison {
  /**
   * A cache for the current instance. An instance's results are reviewed one after another, and ask the same things.
   */
  private readonly cache = new Map<string, unknown>();
  private instance = -1;

  constructor(private readonly workload: Workload) {}

  /** Returns why the result must be redone, if it must. `earlierStart` is that of the invocation that gave the result. */
  findInstanceChange(
    { instance, variant, bytes, modified, notes }: Result,
    earlierStart: RunStart,
  ): string | undefined {
    const before = earlierStart.plan;
    const { plan, instances, variants, itemFor } = this.workload;
    const path = instances[instance];
    if (modified === undefined) return "instance was unreadable";
    if (before.decompress !== plan.decompress && archiveSuffix(path)) return "--decompress changed";
    const [oldLimit, newLimit] = [before, plan].map(({ inputBytes = LARGEST_FILE }) => inputBytes);
    const stamp = contentStamp({ size: bytes, modified, packedBytes: notes?.packedBytes });
    // An archive that was not unpacked has no size.
    const crossesLimit =
      bytes === undefined
        ? oldLimit !== newLimit
        : bytes > Math.min(oldLimit, newLimit) && bytes <= Math.max(oldLimit, newLimit);
    if (crossesLimit) return "limits changed";
    if (!this.isSame(instance, path, plan, { stamp, digest: notes?.digest, since: earlierStart.readFrom }))
      return "instance changed";
    // The files beside an instance matter only to a solver that gets its path, or a Kattis test's further files.
    if (!takesPath(variants[variant]) && !hasTestFiles(plan) && !hasTestFiles(before)) return undefined;
    const companions = this.cached(instance, "companions", () =>
      checksumFiles(readCompanions(itemFor(instance).companions ?? [], plan)),
    );
    return companions === notes?.companionDigest ? undefined : "a file beside the instance changed";
  }

  hasSameReference(
    { instance, notes: { referenceStamp, referenceDigest } = {} }: Result,
    { readFrom }: RunStart,
  ): boolean {
    const path = this.referencePath(instance);
    if (path === undefined || referenceStamp === undefined) return path === undefined && referenceStamp === undefined;
    // `--no-decompress` is for a solver that unpacks its instances, so a reference answer is unpacked all the same.
    const known = { stamp: referenceStamp, digest: referenceDigest, since: readFrom };
    return this.isSame(instance, path, withDecompression(this.workload.plan), known);
  }

  referencePath(instance: number): string | undefined {
    return this.workload.references.get(this.workload.instances[instance]);
  }

  /**
   * Updates a result's sizes, times and digests, for files that a digest or `--assume-same` has shown to be the same.
   */
  restamped(result: Result): Result {
    const { instance, notes } = result;
    const { plan, instances, assumptions } = this.workload;
    if (notes?.digest === undefined && assumptions.names.length === 0) return result;
    const stampAt = (path: string): string =>
      this.cached(instance, `stamp ${path}`, () => readContentStamp(joinToCwd(plan.cwd, path)));
    const readIfAssumed = (path: string | undefined, reading: SourceOptions): Content | undefined =>
      path !== undefined && assumptions.coversFile(resolve(plan.cwd, path))
        ? readSource(path, undefined, reading)
        : undefined;
    const reference = notes?.referenceStamp === undefined ? undefined : this.referencePath(instance);
    const input = readIfAssumed(instances[instance], plan);
    const answer = readIfAssumed(reference, withDecompression(plan));
    return {
      ...result,
      bytes: input?.size ?? result.bytes,
      modified: Number(stampAt(instances[instance]).split(":")[1]),
      notes: notes && {
        ...notes,
        ...(input?.bytes && { digest: computeChecksum(input.bytes), packedBytes: input.packedBytes }),
        ...(answer?.bytes && { referenceDigest: computeChecksum(answer.bytes) }),
        ...(reference !== undefined && { referenceStamp: stampAt(reference) }),
      },
    };
  }

  private isSame(instance: number, path: string, reading: SourceOptions, known: KnownFile): boolean {
    if (this.workload.assumptions.coversFile(resolve(reading.cwd, path))) return true;
    const key = `${known.stamp} ${known.digest} ${known.since} ${path}`;
    return this.cached(instance, key, () => isUnchanged(path, reading, known));
  }

  private cached<T>(instance: number, key: string, find: () => T): T {
    if (instance !== this.instance) this.cache.clear();
    this.instance = instance;
    if (!this.cache.has(key)) this.cache.set(key, find());
    return this.cache.get(key) as T;
  }
}
