// A command may name a file that it writes, as in `--log=a.txt`. Its changes are no reason to run anything again.
import { relative } from "node:path";
import { statOf } from "../../core/files.ts";
import { type Fingerprinted, type NamedFile, oracleOf, type Plan } from "../../engine/protocol.ts";
import type { Workload } from "../../plan/workload.ts";
import type { History } from "./history.ts";

const partsOf = ({ plan, variants }: { plan: Plan; variants: Fingerprinted[] }): Fingerprinted[] =>
  [plan.checker, oracleOf(plan), ...variants].filter((part) => part !== undefined);

const filesOf = (parts: Fingerprinted[]): NamedFile[] => [
  ...new Set(parts.flatMap(({ namedFiles = [] }) => namedFiles)),
];

/** Marks the named files that were written while an invocation ran. Returns a warning for each that may be an input. */
export function markOwnOutputs({ records, lastSpan: [from, until] }: History, workload: Workload): string[] {
  const last = records.at(-1);
  if (!last) return [];
  const before = new Map(filesOf(partsOf(last)).map((file) => [file.path, file]));
  const doubtful = new Set<string>();
  for (const file of filesOf(partsOf(workload))) {
    const [old, { ctimeMs = 0, size = 0 } = {}] = [before.get(file.path), statOf(file.path)];
    const wasWritten = ctimeMs > from && ctimeMs <= until && file.digest !== old?.digest;
    if (old?.isOutput || (old ? wasWritten && file.seed === undefined : wasWritten || size === 0)) file.isOutput = true;
    if (file.isOutput && old && !old.isOutput) doubtful.add(relative(workload.plan.cwd, file.path));
  }
  return [...doubtful].map(
    (path) =>
      `${path} changed while the run was under way, and is taken for its output; if it is an input, start a new run`,
  );
}
