// Damaged input gives a result or one of solvepool's own errors. For a long run, see docs/architecture.md.

import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareRuns } from "../src/analysis/compare.ts";
import { findMismatch, resolveParts } from "../src/backends/redis/matching.ts";
import { announcementSchema, orderSchema, parseMessage, replySchema } from "../src/backends/redis/messages.ts";
import { packChunk, packOutcome, unpackChunk, unpackOutcome } from "../src/backends/redis/serialize.ts";
import { rebuildReports } from "../src/commands/reports.ts";
import { showTask } from "../src/commands/show/show.ts";
import { SolvepoolError } from "../src/core/errors.ts";
import { guessInstanceSize } from "../src/core/instance-size.ts";
import { thisMachine } from "../src/core/machine.ts";
import { unpackResults } from "../src/core/result-columns.ts";
import { tokenChecker } from "../src/engine/checkers/tokens.ts";
import { check, generate, InfeasibleInstanceError, InvalidInstanceError, solve } from "../src/index.ts";
import { readRun } from "../src/journal/read.ts";
import { loadBatchFile } from "../src/plan/batch-file.ts";
import { parseBestValues } from "../src/plan/best-values.ts";
import { prepareWorkload } from "../src/plan/workload.ts";
import { BUILTINS } from "../src/problems/index.ts";
import { planResumption } from "../src/schedule/resume/resume.ts";
import { damaged, damages } from "./support/damage.ts";
import { CASES, ROOT } from "./support/paths.ts";
import { Sandbox } from "./support/sandbox.ts";
import { runsFor, sampled } from "./support/soak.ts";
import { thisThread } from "./support/this-thread.ts";

const LONG = { timeout: 3_600_000 };

const PROBLEMS = Object.keys(BUILTINS);
const CLEAN = PROBLEMS.flatMap((problem) =>
  [2, 4, problem === "painter" ? 9 : 33].map((n) => ({ problem, input: Buffer.from(generate({ problem, n })) })),
);
const SAVED = ["as-saved", "invalid", "infeasible"].flatMap((folder) =>
  readdirSync(join(CASES, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".in"))
    .map((name) => readFileSync(join(CASES, folder, name))),
);

async function unlessRefused<T>(work: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof SolvepoolError) return undefined;
    throw error;
  }
}

sampled("instances: every solver agrees on what is valid and feasible, and is then right", (share) => {
  const seen = new Set<string>();
  const outcomeOf = (input: Uint8Array, options): string => {
    try {
      return check(input, solve(input, options), options).verdict;
    } catch (error) {
      if (error instanceof InvalidInstanceError || error instanceof InfeasibleInstanceError) return error.name;
      throw error;
    }
  };
  fc.assert(
    fc.property(fc.constantFrom(...CLEAN.map(({ input }) => input), ...SAVED), damages, (whole, some) => {
      const input = damaged(whole, some);
      seen.add(outcomeOf(input, {}));
      expect(guessInstanceSize(input) ?? 0).not.toBeNaN();
      for (const problem of PROBLEMS) {
        const outcomes = [...BUILTINS[problem].solvers.keys()].map((solver) => outcomeOf(input, { problem, solver }));
        expect(new Set(outcomes).size).toBe(1);
        seen.add(outcomes[0]);
      }
    }),
    runsFor(share),
  );
  expect([...seen].sort()).toEqual(["AC", "InfeasibleInstanceError", "InvalidInstanceError"]);
});

test("answers: a damaged one is right or wrong, and rooks accepts only the same squares", LONG, () => {
  const squares = (answer: Uint8Array) => `${Buffer.from(answer)}`.replace(/[^.W]/g, "");
  fc.assert(
    fc.property(fc.constantFrom(...CLEAN), damages, ({ problem, input }, some) => {
      const right = solve(input, { problem });
      const answer = damaged(right, some);
      const { verdict, detail } = check(input, answer, { problem });
      expect([["AC", "WA"].includes(verdict), detail.length < 500]).toEqual([true, true]);
      if (problem === "rooks" && verdict === "AC") expect(squares(answer)).toBe(squares(right));
    }),
  );
});

test("answers: tokens match themselves under every rule, and a mismatch has a short reason", LONG, () => {
  const rules = fc.record(
    { tolerance: fc.constant(1e-6), ignoreCase: fc.boolean(), matchLines: fc.boolean() },
    { requiredKeys: [] },
  );
  const whole = Buffer.from("3 -0.5 1e9\nYES é\r\n12345678901234567890 .5\n");
  fc.assert(
    fc.property(rules, damages, (options, some) => {
      const answer = damaged(whole, some);
      const judge = (reference) => tokenChecker(undefined, options).check({}, answer, { reference });
      expect(judge(answer).verdict).toBe("AC");
      expect(judge(whole).detail.length).toBeLessThan(1000);
    }),
  );
});

sampled("journals without seals: every command that reads one", async (share) => {
  const box = new Sandbox();
  cpSync(join(ROOT, "tests/released/0.1.0"), box.root, { recursive: true });
  const runs = ["mixed", "own", "bench", "killed"].map((run) => {
    const text = box.read(`runs/${run}/journal.ndjson`).replaceAll('"/project', `"${box.root}`);
    return { run, whole: Buffer.from(text), record: readRun(box.path(`runs/${run}`)) };
  });
  const workload = await prepareWorkload({ paths: ["mixed", "boards"], cwd: box.root });
  await fc.assert(
    fc.asyncProperty(fc.nat(runs.length - 1), damages, async (index, some) => {
      const { run, whole, record } = runs[index];
      const folder = box.path(`runs/${run}`);
      box.write({ [`runs/${run}/journal.ndjson`]: damaged(whole, some) });
      const rebuilt = await unlessRefused(() => rebuildReports(folder));
      if (rebuilt?.report.finished) expect(rebuilt.report.results).toBeGreaterThanOrEqual(record.results.size);
      await unlessRefused(() => compareRuns(record, readRun(folder)));
      await unlessRefused(() => showTask(folder, {}, 80));
      await unlessRefused(() => planResumption({ folder, journalFolder: folder }, workload, true));
    }),
    runsFor(share),
  );
});

test("best-known values are finite, and belong to instances", LONG, () => {
  const whole = Buffer.from('# optima\neil51 : 426\n"d/a 2.tsp",1.5e3,note\n| b | -7 |\nc.cnf => .5 (proved)\n');
  const instances = ["d/eil51.tsp", "d/a 2.tsp", "d/b.in", "d/c.cnf.xz"];
  fc.assert(
    fc.property(damages, (some) => {
      let best = [];
      try {
        best = parseBestValues(`${damaged(whole, some)}`, instances, "/");
      } catch (error) {
        expect(error.message).toMatch(/--best-column|^line \d+, /);
      }
      expect(best.filter(([instance, value]) => !instances[instance] || !Number.isFinite(value))).toEqual([]);
    }),
  );
});

test("batch files", LONG, async () => {
  const box = new Sandbox({ "d/1.in": "" });
  const whole = Buffer.from(
    '{ // c\n"version":1,"paths":["d"],"solvers":["scan",{"cmd":"cat","okExit":[1]}],"timeout":"2s","params":{"a":[1,2]},"metrics":{"m":"x(.)"},}',
  );
  await fc.assert(
    fc.asyncProperty(damages, async (some) => {
      box.write({ "b.json": damaged(whole, some) });
      const error = await loadBatchFile("b.json", { cwd: box.root }).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (error) expect([error.name, error.message]).toEqual(["SolvepoolError", expect.stringContaining("b.json")]);
    }),
  );
});

test(
  "Redis's messages: what passes the schema runs or is refused, and names only the tasks that were sent",
  LONG,
  async () => {
    const box = new Sandbox({ "d/1.in": "2\nW.\n..\n", "d/2.in": "2\nWW\n..\n" });
    const {
      plan,
      variants: solvers,
      itemFor,
    } = await prepareWorkload({ paths: ["d"], problem: "rooks", cwd: box.root });
    const variants = new Map(solvers.entries());
    const chunk = { plan, variants, items: [0, 1].map(itemFor), answers: { runFolder: box.path("o"), root: box.root } };
    const envelope = { run: "a", sitting: "b", chunk: 1 };
    const order = { ...envelope, ...(await packChunk(chunk)) };
    const outcome = await packOutcome(await thisThread.run(await unpackChunk(order, { plan, variants })));
    const reply = { ...envelope, worker: "c", machine: thisMachine(), ...outcome };
    const announcement = { machine: thisMachine(), jobs: 1, offers: order.needs };
    const read = (schema, message, some) =>
      parseMessage(schema, `${damaged(Buffer.from(JSON.stringify(message)), some)}`);
    const isBug = (error) => error instanceof TypeError || (error instanceof RangeError && !error.code);
    await fc.assert(
      fc.asyncProperty(damages, async (some) => {
        expect(read(announcementSchema, announcement, some)?.jobs ?? 1).toBeGreaterThan(0);
        const [given, done] = [read(orderSchema, order, some), read(replySchema, reply, some)];
        try {
          if (given && !findMismatch(order.needs, given.needs))
            await thisThread.run(await unpackChunk(given, resolveParts({ plan, solvers }, given)));
          const results = done ? unpackResults((await unpackOutcome(done, chunk, 2)).results) : [];
          expect(results.map(({ instance }) => instance).sort()).toEqual(done ? [0, 1] : []);
        } catch (error) {
          if (isBug(error) || error.name === "AssertionError") throw error;
        }
      }),
    );
  },
);
