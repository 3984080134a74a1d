// How solvers are named where their labels say too little.
import { parse, relative, resolve } from "node:path";
import { groupBy } from "../../core/lists.ts";
import { type SolverSpec, solverOf } from "../../engine/protocol.ts";
import type { RunRecord } from "../../record/record.ts";

function namedFileOf(spec: SolverSpec): string | undefined {
  if (spec.kind === "module") return spec.member === undefined ? spec.path : undefined;
  return spec.kind === "program" && spec.choice && "solver" in spec.choice ? spec.choice.solver : undefined;
}

/** By label, the files of solvers that are told apart only by a number, as `index` and `index-2` are. */
export function namesakesOf({ variants, plan: { cwd } }: RunRecord): Record<string, string> {
  const named = variants.flatMap((spec) => {
    const file = namedFileOf(spec);
    const stem = parse(file ?? "").name;
    const isNamedForIt = file && [solverOf(spec), solverOf(spec).replace(/-\d+$/, "")].includes(stem);
    return isNamedForIt ? { label: spec.label, stem, file: relative(cwd, resolve(cwd, file)) } : [];
  });
  const namesakes = [...groupBy(named, ({ stem }) => stem.toLowerCase()).values()];
  return Object.fromEntries(
    namesakes
      .flatMap((own) => (own.some(({ file }) => file !== own[0].file) ? own : []))
      .map(({ label, file }) => [label, file]),
  );
}
