/** @module-tag integration */
// Merged shards equal one whole run in every report, apart from times and hosts.
import { readdirSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { range } from "../../src/core/lists.ts";
import { needs, Sandbox } from "../support/sandbox.ts";
import { sampled } from "../support/soak.ts";

/** Its cost depends on the instance, `k` and the seed. It is wrong on some instances, and crashes on others. */
const SOLVER = `read n; echo "cost = $((n * 7 % 5 + $1 * 3 + $2 * n % 4 + 1))" >&2
case $(((n + $1 + $2) % 7)) in 0) echo wrong;; 1) echo half; exit 3;; *) echo $n;; esac`;

const CODE = {
  "s.sh": SOLVER,
  "m.mjs": "export default (n) => ({ answer: n % 5 ? n : '0', metrics: { cost: 9 + (n % 3) } });",
  "oracle.sh": "read n; [ $n != 6 ] && echo $n",
};

const cases = fc.record({
  instances: fc.array(
    fc.record({
      folder: fc.constantFrom("a", "b", "b/c"),
      isAnswered: fc.boolean(),
      isTooLarge: fc.nat(9).map((n) => n === 5),
    }),
    { minLength: 4, maxLength: 12 },
  ),
  shards: fc.integer({ min: 2, max: 4 }),
  sweep: fc.boolean(),
  seeds: fc.boolean(),
  flags: fc.subarray([
    ["--oracle", "sh oracle.sh"],
    ["--solver", "m.mjs"],
    ["--best", "best.csv"],
    ["--feature", "N", "--by", "N:2"],
    ["--no-answers"],
  ]),
  isReversed: fc.boolean(),
});

const MEASURED = /(_ms|Ms|_kb|Kb)($|_)|^host$|^out$|^scaling$/;

const withoutTimes = (value: unknown) =>
  JSON.parse(
    JSON.stringify(value, (key, inner) => (MEASURED.test(key) ? undefined : inner)).replace(/ in [\d.]+ m?s\b/g, ""),
  );

function reportsIn(box: Sandbox, out: string) {
  const names = readdirSync(box.path(out), { recursive: true }).filter((name) =>
    statSync(box.path(`${out}/${name}`)).isFile(),
  );
  const read = (name: string) => {
    if (name === "run.json") {
      const { limits, solvers, oracle, patterns, objective, sources, finished } = JSON.parse(
        box.read(`${out}/${name}`),
      );
      return { limits, solvers, oracle, patterns, objective, finished, sources: sources.map(JSON.stringify).sort() };
    }
    if (name.endsWith(".csv")) return withoutTimes(box.csv(`${out}/${name}`));
    return /^(answers|logs)\//.test(name) && box.read(`${out}/${name}`);
  };
  return Object.fromEntries(names.filter((name) => name !== "scaling.csv").map((name) => [name, read(name)]));
}

sampled("merged shards equal one whole run, with sweeps, seeds, oracles and failures", async (share, context) => {
  needs(context, "cc");
  const property = fc.asyncProperty(cases, async ({ instances, shards, sweep, seeds, flags, isReversed }) => {
    const box = new Sandbox({ ...CODE, "best.csv": "instance,best\n1,4\n2,30\n4,9\n" });
    for (const [at, { folder, isAnswered, isTooLarge }] of instances.entries()) {
      box.write({ [`d/${folder}/${at + 1}.in`]: `${at + 1}\n${isTooLarge ? " ".repeat(2000) : ""}` });
      if (isAnswered) box.write({ [`d/${folder}/${at + 1}.ans`]: `${at + 1}\n` });
    }
    const words = [
      ...["run", "d", "--cmd", `sh s.sh {k} ${seeds ? "{seed}" : 0}`, "--param", sweep ? "k=1,2,4" : "k=1"],
      ...[
        "--metric",
        "cost",
        "--minimize",
        "cost",
        "--input-limit",
        "1KB",
        ...(seeds ? ["--seeds", "3..4"] : []),
        ...flags.flat(),
      ],
    ];
    const whole = await box.json([...words, "--out", "whole"]);
    const parts = range(shards).map((at) => `parts/${at + 1}`);
    await Promise.all(parts.map((out, at) => box.cli([...words, "--shard", `${at + 1}/${shards}`, "--out", out])));
    const merged = await box.json(["merge", ...(isReversed ? parts.toReversed() : parts), "--out", "all"]);
    const withoutStarvation = (report) => ({
      ...report,
      warnings: report.warnings.filter((text) => !/starved/.test(text)),
    });
    expect(whole.results).toBeGreaterThanOrEqual(instances.length);
    expect(withoutTimes(withoutStarvation(merged))).toEqual(withoutTimes(withoutStarvation(whole)));
    expect(reportsIn(box, "all")).toEqual(reportsIn(box, "whole"));
    const [resumedWhole, resumedMerged] = await Promise.all(
      ["whole", "all"].map((out) => box.json(`run --resume --out ${out}`)),
    );
    expect(resumedMerged.resumed).toEqual(resumedWhole.resumed);
  });
  await fc.assert(property, { numRuns: 60 * share, endOnFailure: true });
});
