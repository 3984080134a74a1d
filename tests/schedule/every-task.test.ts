import { expect, test } from "vitest";
import type { Result } from "../../src/core/result.ts";
import { everyTask } from "../../src/schedule/every-task.ts";
import { follow, madeUpWorkload, openRun, scripted } from "../support/runs.ts";
import { Sandbox } from "../support/sandbox.ts";

const instances = (count: number) => Array.from({ length: count }, (_, at) => `/d/${at}.in`);

const sent = ({ chunks }: ReturnType<typeof scripted>) =>
  chunks
    .flatMap(({ items, variants: all }) =>
      items.flatMap(({ instance, variants = [...all.keys()], seed }) =>
        variants.map((variant) => `${instance}${all.get(variant)?.label}${seed ?? ""}`),
      ),
    )
    .sort();

test("each instance meets each variant with each seed once", async () => {
  const backend = scripted();
  const record = await follow(new Sandbox(), madeUpWorkload(instances(2), ["a", "b"], {}, { seeds: 2 }), { backend });
  expect([sent(backend).join(" "), record.results.size]).toEqual(["0a1 0a2 0b1 0b2 1a1 1a2 1b1 1b2", 8]);
});

test("no variant always runs first", async () => {
  const backend = scripted();
  await follow(new Sandbox(), madeUpWorkload(instances(200), ["a", "b"]), { backend });
  const leads = backend.chunks.flatMap(({ items }) => items).filter(({ variants }) => variants?.[0] === 0).length;
  expect([leads > 70, leads < 130]).toEqual([true, true]);
});

test("with --fail-fast a variant stops after its first failure, and the others go on", async () => {
  const wrongOnce = ({ instance }, variant): Partial<Result> =>
    variant === 1 && instance === 2 ? { verdict: "WA" } : {};
  const workload = madeUpWorkload(instances(5), ["a", "b"], { failFast: true });
  const { results } = await follow(new Sandbox(), workload, { backend: scripted(wrongOnce, 1) });
  const ran = results.all().map(({ instance, variant }) => `${instance}${"ab"[variant]}`);
  expect(ran.sort().join(" ")).toBe("0a 0b 1a 1b 2a 2b 3a 4a");
});

test("a variant that is added has the only open tasks, and one that is there already keeps its place", async () => {
  const backend = scripted();
  const run = openRun(new Sandbox(), madeUpWorkload(instances(2), ["a"]), { backend });
  await everyTask(run);
  const places = [];
  for (const k of ["1", "2", "1"]) places.push(await run.addVariant("a", { k }));
  await everyTask(run);
  run.end(true);
  expect([places, sent(backend).join(" ")]).toEqual([[1, 2, 1], "0a 0a[k=1] 0a[k=2] 1a 1a[k=1] 1a[k=2]"]);
});
