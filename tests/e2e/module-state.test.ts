// A module's task is judged as if it ran alone.
import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { echoTests, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const withModule = (text: string, files = echoTests(6)) => new Sandbox({ ...files, "s.mjs": text });
const unanswered = (count: number) => Object.fromEntries(range(count).map((at) => [`d/${at + 1}.in`, `${at + 1}`]));

test.each([
  ["a variable", "let total = 0; export default (text) => String((total += Number(text)));"],
  [
    "a timer",
    `export default async (text) => {
      if (Number(text) === 1) setTimeout(() => process.exit(3), 20);
      else await new Promise((resolve) => setTimeout(resolve, 40));
      return text;
    };`,
  ],
])("%s that one task leaves fails no other", async (_, text) => {
  const { verdicts, stdout } = await withModule(text).run("d --solver s.mjs");
  expect([new Set(verdicts), stdout]).toEqual([new Set(["AC"]), expect.stringContaining("keeps state or is random")]);
});

test("a task that passes only after another fails, and a figure is the task's own", async () => {
  const later = "let calls = 0; export default (text) => (calls++ > 0 ? text : '');";
  expect(new Set((await withModule(later).run("d --solver s.mjs")).verdicts)).toEqual(new Set(["WA"]));
  const best =
    "let cost = 9; export default (text) => ({ answer: '', metrics: { cost: (cost = Math.min(cost, text)) } });";
  const { rows } = await withModule(best, unanswered(8)).run("d --solver s.mjs --metric cost");
  expect(rows.map(({ cost }) => cost)).toEqual([..."12345678"]);
});

test("so does a late task, and one that is in time only with what others have built", async () => {
  const late = "let tail; export default (text) => (text < 9 && (tail = ''), text.trim() + tail);";
  expect((await withModule(late, echoTests(10)).run("d --solver s.mjs")).verdicts.slice(7)).toEqual(["AC", "WA", "WA"]);
  const table = `let built = 0;
    export default (text) => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100 * (text - built));
      return String((built = Number(text)));
    };`;
  expect((await withModule(table).run("d --solver s.mjs --timeout 450ms")).verdicts.slice(4)).toEqual(["TLE", "TLE"]);
});

test("a hang in a used process alone is state too", async () => {
  const hangs = `let calls = 0;
    export default (text) => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1e6 * calls++), text);`;
  const { verdicts, stdout } = await withModule(hangs).run("d --solver s.mjs --timeout 1s");
  expect([new Set(verdicts), stdout]).toEqual([new Set(["AC"]), expect.stringContaining("keeps state or is random")]);
});

test("a process serves one variant with one seed, and an ordinary module keeps it", async () => {
  const box = withModule(
    `import { appendFileSync } from "node:fs";
    export default (text, { params, seed }) => (appendFileSync("calls", \`\${process.pid} \${params.k} \${seed}\\n\`), text);`,
    echoTests(3),
  );
  await box.run("d --solver s.mjs --param k=1,2 --seeds 2");
  const calls = box.read("calls").trim().split("\n");
  expect([calls.length, new Set(calls).size, new Set(calls.map((call) => call.split(" ")[0])).size]).toEqual([
    12, 4, 4,
  ]);
});

test("an oracle's state fails no solver, and state fails none in stress", async () => {
  const box = withModule("let total = 0; export default (text) => String((total += Number(text)));", unanswered(6));
  expect(new Set((await box.run("d --cmd cat --oracle s.mjs")).verdicts)).toEqual(new Set(["AC"]));
  const hunt = await box.json([
    "stress",
    "--gen",
    "echo {seed}",
    "--oracle",
    "cat",
    "--solver",
    "s.mjs",
    "--time",
    "300ms",
  ]);
  expect([hunt.failure, hunt.warnings]).toEqual([null, [expect.stringContaining("got WA on an instance")]]);
});

test("a search by time never times an instance that the process has seen", async () => {
  const box = withModule(
    `const seen = new Set();
    export default (text) => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seen.has(text) ? 0 : 10);
      return seen.add(text) && text;
    };`,
    echoTests(2),
  );
  await box.cli("tune d --solver s.mjs --param k=1,2 --budget 10 --out o");
  expect(Math.min(...box.csv("o/results.csv").map(({ solve_ms }) => Number(solve_ms)))).toBeGreaterThan(5);
});

test("answers that a setting keeps in files win no search, resumed or not", async () => {
  const box = new Sandbox({
    ...echoTests(6),
    "s.sh": "read n; [ -e $1$n ] || sleep 0.1; [ $1 = off ] || : > $1$n; echo $n",
  });
  for (const words of [["d", "--cmd", "sh s.sh {cache}", "--param", "cache=off,on", "--budget", "12"], ["--resume"]]) {
    await box.cli(["tune", ...words, "--out", "o"]);
    expect(JSON.parse(box.read("o/best.json")).params).toEqual({ cache: "off" });
  }
});

test("in a search, no figure rests on an earlier task", async () => {
  const box = withModule("let calls = 0; export default (text) => ({ answer: text, metrics: { calls: ++calls } });");
  await box.cli("tune d --solver s.mjs --param k=1,2 --metric calls --maximize calls --budget 8 --out o");
  expect(new Set(box.csv("o/results.csv").map(({ calls }) => calls))).toEqual(new Set(["1"]));
});
