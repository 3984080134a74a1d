// Whether the files that a result rests on are still what they were.

import { archiveSuffixOf } from "../../core/archives.ts";
import { checksumOfFiles } from "../../core/digest.ts";
import type { Result } from "../../core/result.ts";
import { stampOf } from "../../engine/items.ts";
import { hasTestFiles, type Plan, takesPath } from "../../engine/protocol.ts";
import { below, LARGEST_FILE, stampOfFileAt } from "../../engine/sources/file.ts";
import { isUnchanged, type Reading, readCompanions, unpacking } from "../../engine/sources/read.ts";
import type { Workload } from "../../plan/workload.ts";

export class Inputs {
  /** The results of one instance come together, and ask the same. */
  private readonly known = new Map<string, unknown>();
  private instance = -1;

  constructor(private readonly workload: Workload) {}

  changeOfInstance({ instance, variant, bytes, modified, notes }: Result, before: Plan): string | undefined {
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
    if (!this.isSame(instance, path, plan, stamp, notes?.digest)) return "instance changed";
    if (!takesPath(variants[variant]) && !hasTestFiles(plan) && !hasTestFiles(before)) return undefined;
    const companions = this.once(instance, "", () =>
      checksumOfFiles(readCompanions(itemFor(instance).companions ?? [], plan)),
    );
    return companions === notes?.companionDigest ? undefined : "a file beside the instance changed";
  }

  hasSameReference({ instance, notes: { referenceStamp, referenceDigest } = {} }: Result): boolean {
    const path = this.referenceOf(instance);
    return path === undefined || referenceStamp === undefined
      ? path === referenceStamp
      : this.isSame(instance, path, unpacking(this.workload.plan), referenceStamp, referenceDigest);
  }

  referenceOf(instance: number): string | undefined {
    return this.workload.references.get(this.workload.instances[instance]);
  }

  /** With today's times of the files that its digests have vouched for. */
  restamped(result: Result): Result {
    const { instance, notes } = result;
    if (notes?.digest === undefined) return result;
    const stampAt = (path: string): string =>
      this.once(instance, `stamp ${path}`, () => stampOfFileAt(below(this.workload.plan.cwd, path)));
    const reference = notes.referenceStamp === undefined ? undefined : this.referenceOf(instance);
    const modified = Number(stampAt(this.workload.instances[instance]).split(":")[1]);
    return {
      ...result,
      modified,
      notes: reference === undefined ? notes : { ...notes, referenceStamp: stampAt(reference) },
    };
  }

  private isSame(instance: number, path: string, reading: Reading, stamp: string, digest: number | undefined): boolean {
    return this.once(instance, `${stamp} ${digest} ${path}`, () => isUnchanged(path, reading, stamp, digest));
  }

  private once<T>(instance: number, key: string, find: () => T): T {
    if (instance !== this.instance) this.known.clear();
    this.instance = instance;
    if (!this.known.has(key)) this.known.set(key, find());
    return this.known.get(key) as T;
  }
}
