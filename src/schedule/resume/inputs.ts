// Whether the files that a result rests on are still what they were.

import { resolve } from "node:path";
import { archiveSuffixOf } from "../../core/archives.ts";
import { checksumOf, checksumOfFiles } from "../../core/digest.ts";
import type { Result } from "../../core/result.ts";
import { type Content, stampOf } from "../../engine/items.ts";
import { hasTestFiles, takesPath } from "../../engine/protocol.ts";
import { below, LARGEST_FILE, stampOfFileAt } from "../../engine/sources/file.ts";
import {
  isUnchanged,
  type KnownFile,
  type Reading,
  readCompanions,
  readFile,
  unpacking,
} from "../../engine/sources/read.ts";
import type { Workload } from "../../plan/workload.ts";
import type { RunStart } from "../../record/entries.ts";

export class Inputs {
  /** The results of one instance come together, and ask the same. */
  private readonly known = new Map<string, unknown>();
  private instance = -1;

  constructor(private readonly workload: Workload) {}

  changeOfInstance({ instance, variant, bytes, modified, notes }: Result, start: RunStart): string | undefined {
    const before = start.plan;
    const { plan, instances, variants, itemFor } = this.workload;
    const path = instances[instance];
    if (modified === undefined) return "instance was unreadable";
    if (before.decompress !== plan.decompress && archiveSuffixOf(path)) return "--decompress changed";
    const [old, current] = [before, plan].map(({ inputBytes = LARGEST_FILE }) => inputBytes);
    const stamp = stampOf({ size: bytes, modified, packedBytes: notes?.packedBytes });
    // An archive that was not unpacked has no size.
    const crossesLimit =
      bytes === undefined ? old !== current : bytes > Math.min(old, current) && bytes <= Math.max(old, current);
    if (crossesLimit) return "limits changed";
    if (!this.isSame(instance, path, plan, { stamp, digest: notes?.digest, since: start.readFrom }))
      return "instance changed";
    if (!takesPath(variants[variant]) && !hasTestFiles(plan) && !hasTestFiles(before)) return undefined;
    const companions = this.once(instance, "", () =>
      checksumOfFiles(readCompanions(itemFor(instance).companions ?? [], plan)),
    );
    return companions === notes?.companionDigest ? undefined : "a file beside the instance changed";
  }

  hasSameReference(
    { instance, notes: { referenceStamp, referenceDigest } = {} }: Result,
    { readFrom }: RunStart,
  ): boolean {
    const path = this.referenceOf(instance);
    return path === undefined || referenceStamp === undefined
      ? path === referenceStamp
      : this.isSame(instance, path, unpacking(this.workload.plan), {
          stamp: referenceStamp,
          digest: referenceDigest,
          since: readFrom,
        });
  }

  referenceOf(instance: number): string | undefined {
    return this.workload.references.get(this.workload.instances[instance]);
  }

  /** With today's facts of the files that its digests, or the user, have vouched for. */
  restamped(result: Result): Result {
    const { instance, notes } = result;
    const { plan, instances, assumptions } = this.workload;
    if (notes?.digest === undefined && assumptions.names.length === 0) return result;
    const stampAt = (path: string): string =>
      this.once(instance, `stamp ${path}`, () => stampOfFileAt(below(plan.cwd, path)));
    const assumed = (path: string | undefined, reading: Reading): Content | undefined =>
      path !== undefined && assumptions.coversFile(resolve(plan.cwd, path))
        ? readFile(path, undefined, reading)
        : undefined;
    const reference = notes?.referenceStamp === undefined ? undefined : this.referenceOf(instance);
    const [input, answer] = [assumed(instances[instance], plan), assumed(reference, unpacking(plan))];
    return {
      ...result,
      bytes: input?.size ?? result.bytes,
      modified: Number(stampAt(instances[instance]).split(":")[1]),
      notes: notes && {
        ...notes,
        ...(input?.bytes && { digest: checksumOf(input.bytes), packedBytes: input.packedBytes }),
        ...(answer?.bytes && { referenceDigest: checksumOf(answer.bytes) }),
        ...(reference !== undefined && { referenceStamp: stampAt(reference) }),
      },
    };
  }

  private isSame(instance: number, path: string, reading: Reading, known: KnownFile): boolean {
    if (this.workload.assumptions.coversFile(resolve(reading.cwd, path))) return true;
    const key = `${known.stamp} ${known.digest} ${known.since} ${path}`;
    return this.once(instance, key, () => isUnchanged(path, reading, known));
  }

  private once<T>(instance: number, key: string, find: () => T): T {
    if (instance !== this.instance) this.known.clear();
    this.instance = instance;
    if (!this.known.has(key)) this.known.set(key, find());
    return this.known.get(key) as T;
  }
}
