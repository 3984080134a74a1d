/** @module-tag integration */
// What every schedule gets from the driver and the record, on both backends.
import { rmSync } from "node:fs";
import { buildSync } from "esbuild";
import { beforeAll, describe, expect, type TestContext, test } from "vitest";
import { cluster } from "../support/cluster.ts";
import { ROOT } from "../support/paths.ts";
import { echoTests, Sandbox, until } from "../support/sandbox.ts";

/** A bundle starts much faster than the source. It is beside the build, whose threads it starts. */
const GROWING = `${ROOT}/dist/growing-schedule.js`;

beforeAll(() => {
  const entryPoints = [`${ROOT}/tests/fixtures/growing-schedule.ts`];
  buildSync({ entryPoints, outfile: GROWING, bundle: true, packages: "external", platform: "node", format: "esm" });
  return () => rmSync(GROWING);
});

/** Workers get the same files in a folder of their own, and the same words. */
async function setUp(context: TestContext, backend: string, filesIn: (box: Sandbox) => object, words: string) {
  const remote = backend === "Redis" ? await cluster(context) : undefined;
  const box = remote?.box ?? new Sandbox({ log: "" });
  for (const [name, text] of Object.entries(filesIn(box))) box.write({ [name]: text, [`w/${name}`]: text }, 0o755);
  await Promise.all([remote?.worker(words), remote?.worker(words)]);
  return { box, redis: remote?.url, calls: () => box.read("log").split("\n").filter(Boolean).sort() };
}

describe.for(["the pool", "Redis"])("on %s", (backend) => {
  test("a schedule adds variants to a run that is under way, is killed, and resumes whole", async (context) => {
    const solver = (box: Sandbox) => `import { appendFileSync, existsSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      export const params = { k: 1 };
      export default async (text, { params: { k } }) => {
        appendFileSync("${box.path("log")}", k + " " + text);
        while (k == 3 && existsSync("${box.path("hold")}")) await setTimeout(20);
        return text;
      };`;
    const words = "--problem generic --solver m.mjs --param k=1,2,3,4";
    const { box, redis, calls } = await setUp(context, backend, (own) => ({ "m.mjs": solver(own) }), words);
    box.write({ ...echoTests(5), hold: "" });
    const grow = (options: object) =>
      box.spawn([process.execPath, GROWING, JSON.stringify({ out: "o", resume: true, redis, ...options })]);
    const request = { paths: ["d"], problem: "generic", solvers: ["m.mjs"], params: { k: ["1"] }, timeoutMs: 100_000 };
    const { child, done, output } = grow(request);
    await until("it holds", () => calls().some((call) => call.startsWith("3")) || output.stderr);
    child.kill("SIGKILL");
    expect((await done).stderr).toBe("");
    rmSync(box.path("hold"));

    const killed = JSON.parse((await box.cli("report o --json")).stdout);
    expect(killed.finished).toBe(false);
    const kept = box.csv("o/results.csv").map((row) => `${/\d/.exec(row.solver)} ${/\d/.exec(row.instance)}`);
    expect(kept).toContainEqual(expect.stringMatching(/^2/));

    expect(await grow({}).done).toMatchObject({ code: 0, stderr: "" });
    expect(box.csv("o/results.csv").map((row) => `${row.instance} ${row.solver} ${row.verdict}`)).toEqual(
      [1, 2, 3, 4, 5].flatMap((n) => [1, 2, 3, 4].map((k) => `d/${n}.in m[k=${k}] AC`)),
    );
    expect(calls().filter((call) => kept.includes(call))).toEqual(kept.sort());
  });

  test.for([
    ["", "cat", Array(21).fill("AC")],
    [" --no-answers", "cat", Array(21).fill("AC")],
    ["", "false", Array(21).fill("JE")],
  ])(
    "seven variants%s share one call of the oracle %s for each instance",
    async ([flag, oracle, expected], context) => {
      const files = (box: Sandbox) => ({
        echo: "#!/bin/sh\ncat",
        oracle: `#!/bin/sh\nread n; echo $n >>${box.path("log")}; sleep 0.1; echo $n | ${oracle}`,
      });
      const words = "--problem generic --cmd ./echo --param k=1,2,3,4,5,6,7 --oracle ./oracle".split(" ");
      words[3] += " {k}";
      const { box, redis, calls } = await setUp(context, backend, files, words);
      box.write({ "d/1.in": "1\n", "d/2.in": "2\n", "d/3.in": "3\n" });
      const { verdicts, out } = await box.run(`d${flag}${redis ? ` --redis ${redis}` : " --jobs 2"}`, ...words);
      expect([verdicts, calls(), box.has(`${out}/.oracle`)]).toEqual([expected, ["1", "2", "3"], false]);
    },
  );

  test("a sweep's tasks wait for the oracle alone, whose answer may be over the input limit", async (context) => {
    const files = (box: Sandbox) => ({
      meet: `#!/bin/sh\necho $1 >>${box.path("log")}; until [ $(wc -l <${box.path("log")}) = 2 ]; do sleep 0.05; done; seq 999`,
      oracle: "#!/bin/sh\nseq 999",
    });
    const words = ["--problem", "generic", "--cmd", "./meet {seed}", "--oracle", "./oracle"];
    const { box, redis } = await setUp(context, backend, files, words);
    box.write({ "d/1.in": "1\n" });
    const place = redis ? `--redis ${redis}` : "--jobs 2";
    expect((await box.run(`d --seeds 2 --input-limit 1KB --timeout 20s ${place}`, ...words)).verdicts).toEqual([
      "AC",
      "AC",
    ]);
  });
});
