// Where a user has to take a next step, the command says which, and that step works.
import { expect, test } from "vitest";
import { defineProblem, runBatch, solve } from "../../src/index.ts";
import { echoTests, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const GENERIC = "d --problem generic";
const lastLine = (text: string) => text.trim().split("\n").at(-1);

test("where no kind of file is the commonest, the error names the flag for each", async () => {
  const box = new Sandbox({ "d/a.cor": "1", "d/a.tim": "2", "d/notes.md": "" });
  expect((await box.run("d --cmd cat")).stderr).toContain("--include '*.cor', --include '*.tim'");
});

test("solvers of one name are shown with their folders, and keep their labels", async () => {
  const box = new Sandbox({
    ...echoTests(1),
    "a/index.ts": "export default (x) => x;",
    "b/index.ts": "export default () => '';",
  });
  const { stdout, rows, out } = await box.run(`${GENERIC} --solver a/index.ts --solver b/index.ts`);
  expect(rows.map(({ solver }) => solver)).toEqual(["index", "index-2"]);
  expect(stdout).toContain("index (a/index.ts) wins over index-2 (b/index.ts)");
  expect(stdout).toContain(`Open ${out}/report.html`);
  expect(await box.cli(`show ${out} --solver b/index.ts`)).toMatchObject({
    stdout: expect.stringMatching(/^WA/),
    stderr: "",
  });
  box.write({ "b/index.ts": "export default (x) => x;" });
  expect((await box.cli(`show ${out}`)).stderr).toContain("b/index.ts has changed since the run");
});

test("show gives a disagreement, and a replay for a name that holds a newline", async () => {
  const box = new Sandbox({ "d/a\n'%b.in": "1" });
  const { stdout } = await box.run(`${GENERIC} --result (\\w+) --cmd cat --cmd`, "echo 2");
  const shown = (await box.shell(lastLine(stdout))).stdout;
  expect(shown).toMatch(/results disagree on this instance.*cat says "1"\n.*echo 2 says "2"/s);
  expect((await box.shell(lastLine(shown))).stdout).toContain("The one task solved");
});

test("stress says when it has not reached the largest size", async () => {
  const { stdout } = await new Sandbox().cli([
    "stress",
    "--gen",
    "echo {seed} {n}",
    "--oracle",
    "cat",
    "--cmd",
    "cat",
    "--max-n",
    "1000000000",
    "--time",
    "100ms",
    "--jobs",
    "1",
  ]);
  expect(stdout).toMatch(/only sizes up to n = \d+ were tried/);
});

test("a batch file of an installed package generates its instances outside it", async () => {
  const box = new Sandbox({ "node_modules/p/b.json": '{"generate": [{"problem": "rooks", "sizes": [3]}]}' });
  expect([(await box.run("node_modules/p/b.json")).verdicts, box.has("node_modules/p/generated")]).toEqual([
    ["AC"],
    false,
  ]);
});

test.each([
  [{ timeout: "1s" }, 'no option "timeout"; did you mean timeoutMs?'],
  [{ outputLimit: "1MB" }, "did you mean outputBytes?"],
  [{ solver: "a.ts" }, "did you mean solvers?"],
  [{ solvers: [() => ""] }, "give the path of a module"],
  [{ solvers: [{ cmd: "cat", lable: "a" }] }, "did you mean label?"],
  [{ solvers: [{ cmd: "cat", title: "a" }] }, "it takes label,"],
  [{ signal: new AbortController() }, "it must be an AbortSignal"],
  [{ include: "*.in" }, "include: it must be a list"],
  [{ paths: "d" }, "paths: it must be a list"],
])("runBatch refuses %o", async (options, message) => {
  await expect(runBatch(options)).rejects.toMatchObject({
    name: "SolvepoolError",
    message: expect.stringContaining(message),
  });
});

test("the library's other calls name the option that was meant", () => {
  expect(() => defineProblem({ checker: () => true })).toThrow("did you mean check?");
  expect(() => solve("1\nW\n", { solvers: "scan" })).toThrow("did you mean solver?");
});

test("peak_kb is refused for a built-in solver with the true reason", async () => {
  const { stderr } = await new Sandbox().withSamples().run("samples --minimize peak_kb");
  expect(stderr).toContain("a built-in solver has no process of its own");
});

test.each(["API_TOKEN=hunter2", "--api-key=hunter2"])(
  "no error repeats %s, where a command lacks its quotes",
  async (word) => {
    const { code, stdout, stderr } = await new Sandbox(echoTests(1)).cli(["run", "d", "--cmd", "cat", word]);
    expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(/^(?!.*ter2).*<secret>/s)]);
  },
);
