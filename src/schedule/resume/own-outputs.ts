// A command may name a file that it writes, as in `--log=a.txt`. Its changes are no reason to run anything again.
import { statOf } from "../../core/files.ts";
import { type Fingerprinted, type NamedFile, oracleOf, type Plan } from "../../engine/protocol.ts";
import type { Workload } from "../../plan/workload.ts";
import type { History } from "./history.ts";

const partsOf = ({ plan, variants }: { plan: Plan; variants: Fingerprinted[] }): Fingerprinted[] =>
  [plan.checker, oracleOf(plan), ...variants].filter((part) => part !== undefined);

/** Takes the files that the last invocation wrote out of the named files, in the old parts and the new. */
export function forgetOwnOutputs({ records, lastSpan: [from, until] }: History, workload: Workload): void {
  const last = records.at(-1);
  if (!last) return;
  const before = partsOf(last);
  const digests = new Map(
    before.flatMap(({ namedFiles = [] }) => namedFiles.map(({ path, digest }) => [path, digest])),
  );
  const [seeds, fingerprints] = [new Set(last.seeds), new Set(before.map(({ fingerprint }) => fingerprint))];
  const isOutput = ({ path, digest, seed }: NamedFile): boolean => {
    const { mtimeMs = 0, size = 0 } = statOf(path) ?? {};
    if (digests.has(path))
      return seed === undefined && digest !== digests.get(path) && mtimeMs > from && mtimeMs <= until;
    // That invocation did without it. An older release noted none, and its files count from their next change.
    return (seed === undefined || seeds.has(seed)) && (mtimeMs <= until || size === 0);
  };
  const current = partsOf(workload).filter(({ fingerprint }) => fingerprints.has(fingerprint));
  const outputs = new Set(
    current.flatMap(({ namedFiles = [] }) => namedFiles.filter(isOutput).map(({ path }) => path)),
  );
  for (const part of [...current, ...records.flatMap(partsOf)])
    part.namedFiles &&= part.namedFiles.filter(({ path }) => !outputs.has(path));
}
