// The library's long calls, beside their commands.
import { expect, test } from "vitest";
import { LIBRARY, WRONG_SOLVERS } from "../support/paths.ts";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";

async function evaluate(box: Sandbox, body: string) {
  const script = `import { bench, compare, readRun, runBatch, stress } from ${JSON.stringify(LIBRARY)};
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const { stdout, stderr } = await box.write({ "main.mjs": script }).spawn([process.execPath, "main.mjs"]).done;
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("bench, compare and readRun give what their commands print", async (context) => {
  needs(context, "git");
  const box = new Sandbox(echoTests(2));
  box.commit({ "s.sh": "cat" });
  const { summary, units, compared, read, rows } = await evaluate(
    box,
    `const units = new Set();
    const summary = await bench({ paths: ["d"], problem: "generic", solvers: [{ cmd: "sh s.sh" }], against: ["HEAD"], repeat: 2,
      export: ["c.md"], out: "out", onProgress: ({ unit }) => units.add(unit) });
    const { summary: read, results } = await readRun("out");
    return { summary, units: [...units], read, rows: [...results, ...results], compared: await compare("out", "out", { failWorse: 1 }) };`,
  );
  const printed = async (words: string) => JSON.parse((await box.cli(`${words} --json`)).stdout);
  expect([summary, read]).toEqual([await printed("report out"), summary]);
  expect(compared).toEqual(await printed("compare out out --fail-worse 1%"));
  expect([units, box.has("c.md")]).toEqual([["revisions", "instances", "epochs"], true]);
  const expected = box
    .csv("out/results.csv")
    .map(({ instance, solver, solve_ms }) => ({ instance, solver, solveMs: expect.closeTo(+solve_ms, 3) }));
  expect(rows).toMatchObject([...expected, ...expected]);
});

test("stress finds what its command finds, and a signal ends each long call", { tags: "integration" }, async () => {
  const box = new Sandbox().withSamples();
  const solver = `${WRONG_SOLVERS}/rooks-from-left.mjs`;
  const [found, hunt, timed] = await evaluate(
    box,
    `const stopping = (unit) => {
      const controller = new AbortController();
      return { signal: controller.signal, onProgress: (now) => now.unit === unit && now.done > 0 && controller.abort() };
    };
    return [
      await stress({ problem: "rooks", solvers: [${JSON.stringify(solver)}], seed: 1, jobs: 1, out: "a" }),
      await stress({ problem: "rooks", timeMs: 3_600_000, ...stopping("instances") }),
      await bench({ paths: ["samples/rooks"], ...stopping("epochs") }),
    ];`,
  );
  const { failure } = await box.json(`stress --problem rooks --solver ${solver} --seed 1 --jobs 1 --out b`);
  expect(found.failure).toEqual({ ...failure, file: "a/failure.in" });
  expect([hunt.failure, timed.finished]).toEqual([null, false]);
});

test("a wrong option is an error that names the nearest one, or the cause", async () => {
  const calls = {
    'bench({ agianst: ["HEAD"] })': "did you mean against?",
    'bench({ against: "HEAD" })': "against: it must be a list",
    'bench({ time: "5s" })': "did you mean timeMs?",
    "bench({ repeat: 0 })": "repeat:",
    'bench({ failSlower: "ten" })': "failSlower:",
    'compare("a", "b", { failSlowr: 1 })': "did you mean failSlower?",
    'compare("a")': "the path of a run folder",
    'stress({ orcale: "x" })': "did you mean oracle?",
    'readRun("nowhere")': "nowhere is not a run folder",
    'bench({ against: null, failSlower: null, build: "sleep 600", signal: AbortSignal.timeout(1000) })':
      "interrupted during --build",
    'bench({ build: "sleep 600", signal: AbortSignal.abort() })': "interrupted during --build",
    "runBatch({ watch: true })": "watch is for the command alone",
  };
  const messages = await evaluate(
    new Sandbox(),
    `return Promise.all([${Object.keys(calls)}].map((call) => call.catch((error) => error.name + error.message)));`,
  );
  expect(messages).toEqual(Object.values(calls).map((text) => expect.stringContaining(text)));
  expect(messages.filter((message) => !message.startsWith("SolvepoolError"))).toEqual([]);
});
