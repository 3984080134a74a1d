// Searches with no thread or process, on a solver that is a formula.
import { analyseTuning } from "../../src/analysis/tuning/tuning.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom, deriveSeed } from "../../src/core/random.ts";
import { tuneFindings } from "../../src/export/sentences/tune-findings.ts";
import { searchConclusion } from "../../src/export/sentences/tuning.ts";
import { SearchedSpace } from "../../src/plan/space/searched.ts";
import { SCHEDULES } from "../../src/schedule/index.ts";
import { follow, madeUpWorkload, scripted } from "./runs.ts";
import { Sandbox } from "./sandbox.ts";

/** About normal, and the same for the same keys. */
export function noiseOf(...keys: unknown[]): number {
  const random = createRandom(deriveSeed(...Buffer.from(JSON.stringify(keys))));
  return 2 * (random.next() + random.next() + random.next()) - 3;
}

export const costing = (cost: number) => ({ notes: { metrics: { cost } } });

/**
 * `solver` gets a setting and an item, and gives the fields of the result. The instances from 40 on are those of the
 * test. Without a `direction`, the objective is time.
 */
export async function searchWith(params: Record<string, string>, solver, options = {}) {
  const { tasks = 100, tests = 10, seed = 1, direction = "min", start, seeds, capacity = 1, plan } = options;
  const lists = Object.fromEntries(Object.entries(params).map(([name, text]) => [name, text.split(",")]));
  const sweep = await SearchedSpace.open({ cwd: "/", params: lists, start });
  const objective = direction && { objective: { name: "cost", direction }, metrics: ["cost"] };
  const instances = range(40 + tests).map((at) => `${at}.in`);
  const workload = madeUpWorkload(instances, ["s"], {}, { params: sweep.names, seeds, ...objective, ...plan });
  const backend = scripted((item, variant, chunk) => solver(chunk.variants.get(variant).params, item), capacity);
  const record = await follow(
    new Sandbox(),
    {
      ...workload,
      variants: [await workload.variantOf("s", sweep.firstValues(sweep.names))],
      tuning: { space: sweep.space, budget: { tasks }, seed, test: range(tests).map((at) => 40 + at), paths: ["."] },
    },
    { backend, schedule: SCHEDULES.tune },
  );
  const tuning = analyseTuning(record);
  const found = tuneFindings(record, tuning);
  const items = backend.chunks.flatMap((chunk) => chunk.items);
  const { changes, outcome } = searchConclusion({ record, tuning, found });
  return { ...found, record, items, said: [...changes, ...outcome].map(({ text }) => text).join(" ") };
}
