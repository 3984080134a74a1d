// A digest lets `--resume` and `compare` know an instance by its contents. A quick task cannot pay for one.
import { checksumOf } from "../core/digest.ts";
import type { Notes } from "../core/result.ts";
import type { Content } from "./items.ts";

const MOST_SHARE = 0.02;
/** Noting one at all, and reading the bytes for it. */
const COST = { ms: 0.005, bytesPerMs: 4e6 };

export function paysForDigests(taskMs: number, instance: Content, reference: Content | undefined): boolean {
  const bytes = (instance.size ?? Number.POSITIVE_INFINITY) + (reference?.size ?? 0);
  return MOST_SHARE * taskMs >= COST.ms + bytes / COST.bytesPerMs;
}

export function digestsOf({ bytes }: Content, reference: Content | undefined): Notes {
  return { digest: bytes && checksumOf(bytes), referenceDigest: reference?.bytes && checksumOf(reference.bytes) };
}
