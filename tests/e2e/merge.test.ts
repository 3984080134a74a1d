import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { merge } from "../../src/index.ts";
import { echoTests, needs, runWithOneJob, Sandbox, unwrapped } from "../support/sandbox.ts";

runWithOneJob();

const FILES = {
  ...echoTests(6),
  "s.sh": '. ./lib.sh; read n; echo "on $n" >&2; echo $((n + SHIFT))',
  "lib.sh": "SHIFT=0",
};
const RUN = ["run", "d", "--cmd", "sh s.sh"];

const shard = (box: Sandbox, name: string, words = RUN, cwd = ".") =>
  box.cli([...words, "--shard", name, "--out", box.path(`parts/${name.replace("/", "of")}`)], { cwd });

async function shards(box: Sandbox, count: number, words = RUN): Promise<void> {
  for (let index = 1; index <= count; index++) await shard(box, `${index}/${count}`, words);
}

const contentsOf = (folder: string) =>
  readdirSync(folder, { recursive: true }).map((name) => {
    const stats = statSync(`${folder}/${name}`);
    return [name, stats.mtimeMs, stats.isFile() && readFileSync(`${folder}/${name}`, "utf8")];
  });

test("parts from other folders make a run that resumes here, and are left as they were", async (context) => {
  needs(context, "cc");
  const box = new Sandbox(FILES);
  for (const index of [1, 2]) {
    const place = `machine${index}/work`;
    box.write(Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`${place}/${name}`, text])));
    await shard(box, `${index}/2`, ["run", box.path(`${place}/d`), "--cmd", `sh ${box.path(`${place}/s.sh`)}`], place);
    rmSync(box.path(`machine${index}`), { recursive: true });
  }
  const before = contentsOf(box.path("parts"));
  expect(await box.json("merge parts --out all")).toMatchObject({ code: 0, finished: true, results: 6 });
  expect(
    box
      .csv("all/results.csv")
      .map(({ answer }) => box.read(`all/${answer}`))
      .join(""),
  ).toBe("1\n2\n3\n4\n5\n6\n");
  expect((await box.cli("show all 4.in")).stdout).toContain("on 4");
  expect((await box.json("run --resume --out all")).resumed).toEqual({ reused: 6, redone: {} });
  box.write({ "lib.sh": "SHIFT=1" });
  expect((await box.json("run --resume --out all")).verdicts.WA).toBe(6);
  expect(contentsOf(box.path("parts"))).toEqual(before);
});

describe("merge refuses parts that differ", () => {
  const CHECKED = [...RUN, "--checker", "testlib:sh check.sh"];
  test.for([
    { edit: { "s.sh": "cat" }, named: "the code of sh s.sh: s.sh is not the same" },
    { edit: { "lib.sh": "SHIFT=00" }, named: "the code of sh s.sh: lib.sh is not the same" },
    { edit: { "check.sh": "exit 00" }, named: "their checker: check.sh is not the same" },
    { words: RUN, named: "their checker: the first has testlib, and the second none" },
    { words: [...CHECKED, "--timeout", "3s"], named: "--timeout: the first has 10 s, and the second 3 s" },
    { words: [...CHECKED, "--ok-exit", "0,3"], named: "the code of sh s.sh: its flags are" },
    { edit: { "d/7.in": "7" }, named: "their instances: the first is of 6 instances, and the second of 7" },
    { edit: { "d/3.in": "4\n" }, named: "their instances: d/3.in, or its reference answer, is not the same" },
    { edit: { "d/4.ans": "5\n" }, named: "their instances: d/4.in, or its reference answer, is not the same" },
    {
      edit: { "d/7.in": "6\n" },
      words: [...CHECKED, "--exclude", "6.in"],
      named: "their instances: their names are not the same",
    },
    {
      words: CHECKED.with(0, "bench").concat("--repeat", "1"),
      named: "their command: the first has run, and the second bench",
    },
  ])("in $named", async ({ edit = {}, words = CHECKED, named }) => {
    const box = new Sandbox({ ...FILES, "check.sh": "exit 0" });
    await shard(box, "1/2", CHECKED);
    await shard(box.write(edit), "2/2", words);
    expect(await box.cli("merge parts --out all")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`parts/1of2 and parts/2of2 differ in ${named}`),
    });
    expect(box.has("all")).toBe(false);
  });

  test("in a script beside the project, wherever the project lies", async (context) => {
    needs(context, "cc");
    const box = new Sandbox();
    for (const [at, helper] of ["cat", "exec cat"].entries()) {
      const files = {
        ...echoTests(2),
        ".git/.keep": "",
        "../bin/s.sh": ". ../bin/helper.sh",
        "../bin/helper.sh": helper,
      };
      box.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${at}/project/${name}`, text])));
      await shard(box, `${at + 1}/2`, RUN.with(3, "sh ../bin/s.sh"), `${at}/project`);
    }
    expect((await box.cli("merge parts --out all")).stderr).toContain("../bin/helper.sh is not the same");
  });

  test("in what --build has made, or with revisions in what it was made from", async (context) => {
    needs(context, "cc", "git");
    const box = new Sandbox(echoTests(3));
    box.commit({ "build.sh": 'printf "#!/bin/sh\\n# $$\\ncat" > solver; chmod +x solver' });
    const words = ["run", "d", "--build", "sh build.sh", "--cmd", "./solver"];
    await shards(box, 2, words);
    expect((await box.cli("merge parts --out all")).stderr).toContain("solver is not the same; if --build made it");
    for (const name of ["parts", "solver"]) rmSync(box.path(name), { recursive: true });
    await shards(box, 2, [...words, "--against", "HEAD"]);
    expect((await box.cli("merge parts --out all")).code).toBe(0);
    await shard(box.write({ "new.h": "" }), "1/1", [...words, "--against", "HEAD"]);
    expect((await box.cli("merge parts --out other")).stderr).toContain("solver is not the same");
  });

  test("in an unobserved file, unless it is assumed to be the same", async () => {
    const box = new Sandbox(FILES);
    const run = (index: number, ...more: string[]) =>
      box.cli([...RUN, "--shard", `${index}/2`, "--out", `parts/${index}`, ...more], {
        env: { CC: "no-such-compiler" },
      });
    for (const index of [1, 2]) await (box.write({ diary: `${index}` }) && run(index));
    expect((await box.cli("merge parts --out all")).stderr).toMatch(/diary is not the same.*--assume-same/);
    await run(2, "--resume", "--assume-same", "diary");
    expect((await box.cli("merge parts --out all")).code).toBe(0);
  });

  test.for([
    { second: "--cmd cat --cmd tac --fail-worse 2%", named: "--fail-worse: the first has 1%, and the second 2%" },
    { second: "--cmd tac --cmd cat", named: "their gate's baseline: the first has cat, and the second tac" },
    { second: "--cmd cat --cmd tac --best other.csv", named: "--best" },
    { second: "--cmd cat --cmd tac --feature N", named: "their features" },
  ])("in $named", async ({ second, named }) => {
    const box = new Sandbox({ ...echoTests(2), "best.csv": "1.in,1\n", "other.csv": "1.in,2\n" });
    const words = (flags: string) =>
      `run d --minimize peak_kb ${flags}${flags.includes("--best") ? "" : " --best best.csv"}`.split(" ");
    await shard(box, "1/2", words("--cmd cat --cmd tac --fail-worse 1%"));
    await shard(box, "2/2", words(second));
    expect((await box.cli("merge parts --out all")).stderr).toContain(`differ in ${named}`);
  });

  test("in an installed program, but not in a file of the system", async (context) => {
    needs(context, "cc");
    const box = new Sandbox({ ...echoTests(2), "project/.keep": "", "usr/lib/version": "1" });
    const install = (line: string) =>
      box.write({ "usr/bin/solver": `#!/bin/sh\ncat ../usr/lib/version >&2; ${line}` }, 0o755);
    const words = ["run", box.path("d"), "--cmd", box.path("usr/bin/solver")];
    const inProject = (name: string) => shard(box, name, words, "project");
    install("cat");
    await inProject("1/2");
    box.write({ "usr/lib/version": "2" });
    await inProject("2/2");
    expect((await box.cli("merge parts --out all")).code).toBe(0);
    install("exec cat");
    await inProject("1/1");
    expect((await box.cli("merge parts --out other")).stderr).toContain("usr/bin/solver is not the same");
  });

  test("or that shared a scratch file while they ran side by side", async (context) => {
    needs(context, "cc");
    const box = new Sandbox(echoTests(2));
    const waiting = "until [ $(ls | grep -c at-) = 2 ]; do sleep 0.05; done";
    const words = ["run", "d", "--cmd", `sh -c 'cat > scratch; mkdir at-$$; ${waiting}; cat scratch'`];
    await Promise.all([shard(box, "1/2", words), shard(box, "2/2", words)]);
    expect((await box.cli("merge parts --out all")).stderr).toMatch(
      /the tasks of both wrote \S+scratch.*--private-dir/,
    );
  });
});

test("a missing or unfinished shard is named, no gate passes, and --resume does the rest", async () => {
  const box = new Sandbox(echoTests(8));
  const words = "run d --label a --cmd cat --label b --cmd cat --minimize peak_kb --fail-worse 90%".split(" ");
  await shards(box, 4, words);
  expect(await box.json("merge parts --out whole")).toMatchObject({ code: 0, ok: true, regressions: [] });
  rmSync(box.path("parts/2of4"), { recursive: true });
  const journal = box.path("parts/3of4/journal.ndjson");
  truncateSync(journal, statSync(journal).size - 5);
  const { code, stdout, stderr } = await box.cli("merge parts --out all --export junit.xml");
  const lack = "Shard 2/4 is missing. Shard 3/4 (parts/3of4) is unfinished.";
  expect([code, stderr, unwrapped(stdout)]).toEqual([
    2,
    expect.stringContaining(lack),
    expect.stringContaining("The gate does not pass"),
  ]);
  expect(box.read("junit.xml")).toMatch(/name="gate".*\s*<failure/);
  expect(await box.json("report all")).toMatchObject({
    finished: false,
    ok: false,
    conclusion: expect.stringContaining(lack),
  });
  expect((await box.cli("compare whole all --fail-worse 90%")).code).not.toBe(0);
  expect(await box.json("run --resume --out all")).toMatchObject({ ok: true, results: 16, resumed: { reused: 12 } });
});

test("a part that has lost its journal leaves the run unfinished, and a shard's folder takes no other shard", async () => {
  const box = new Sandbox(FILES);
  await shards(box, 2);
  const other = await box.cli([...RUN, "--shard", "2/2", "--resume", "--out", "parts/1of2"]);
  expect(other.stderr).toContain("parts/1of2 holds shard 1/2; give shard 2/2 another --out");
  box.write({ "parts/2of2/journal.ndjson": "" });
  rmSync(box.path("parts/1of2/answers"), { recursive: true });
  expect(await box.json("merge parts --out all")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Shard 2/2 is missing. The journal of parts/2of2 has no run."),
    warnings: [expect.stringContaining("the parts lack 3 answers or logs")],
  });
});

test("a task in two parts counts once, and its failure in either is not hidden", async () => {
  const box = new Sandbox(echoTests(6));
  const words = ["run", "d", "--cmd", `sh -c 'read n; [ $n = "$SOLVEPOOL_BAD" ] || echo $n'`];
  await box.cli([...words, "--shard", "1/3", "--out", "parts/flaky"], { env: { SOLVEPOOL_BAD: "4" } });
  await shards(box, 2, words);
  cpSync(box.path("parts/1of2"), box.path("parts/again"), { recursive: true });
  expect(await box.json("merge parts parts/2of2 --out all")).toMatchObject({
    code: 1,
    finished: true,
    results: 6,
    verdicts: { AC: 5, WA: 1 },
  });
  expect(
    box
      .csv("all/results.csv")
      .map(({ answer }) => box.read(`all/${answer}`))
      .join(""),
  ).toBe("1\n2\n3\n5\n6\n");
});

test("other solvers on the same instances are merged, and a bare --resume keeps them all", async () => {
  const box = new Sandbox({ ...FILES, "m.mjs": "export default (n) => n;" });
  await shards(box, 2);
  await box.cli([
    "run",
    "d",
    "--cmd",
    "sh -c 'cat; exit {code}'",
    "--param",
    "code=3,4",
    "--ok-exit",
    "3",
    "--out",
    "swept",
  ]);
  await box.cli("run d --solver m.mjs --out module");
  const { solvers, verdicts } = await merge(
    ["parts", "swept", "module"].map((name) => box.path(name)),
    { out: box.path("all") },
  );
  expect([solvers.length, verdicts]).toMatchObject([4, { AC: 18, RTE: 6 }]);
  expect(await box.json("run --resume --out all")).toMatchObject({ results: 24, resumed: { reused: 24 } });
  expect((await box.cli("merge parts/1of2 module --out some")).stderr).toContain("Shard 2/2 is missing for sh s.sh.");
  box.write({ "d/2.in": "3\n" });
  await box.cli("run d --cmd cat --out changed");
  expect((await box.cli("merge module changed --out other")).stderr).toContain(
    "their instances: d/2.in is not the same",
  );
});

test("a gate on other solvers takes the first folder that is named as its baseline", async () => {
  const box = new Sandbox(echoTests(4));
  for (const [label, cost] of Object.entries({ old: 1, new: 3 }))
    await box.cli([
      "run",
      "d",
      "--label",
      label,
      "--cmd",
      `sh -c 'cat; echo k = ${cost} >&2'`,
      "--metric",
      "k",
      "--minimize",
      "k",
      "--out",
      `parts/${label}`,
    ]);
  expect((await box.cli("merge parts/old parts/new --fail-worse 1% --out all")).code).toBe(1);
  expect((await box.cli("merge parts --fail-worse 1% --out other")).stderr).toContain(
    "name the baseline's folder first",
  );
});

test("a benchmark's shards judge no gate, and their merge does", async () => {
  const box = new Sandbox(echoTests(2));
  const words = ["bench", "d", "--cmd", "cat", "--cmd", "sh -c 'sleep 0.03; cat'", "--fail-slower", "10%"];
  const first = await shard(box, "1/2", [...words, "--repeat", "8"]);
  expect(first).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("merge joins the shards, and judges the gate"),
  });
  await shard(box, "2/2", [...words, "--repeat", "6"]);
  expect(await box.json("merge parts --out all")).toMatchObject({
    code: 1,
    epochs: 6,
    regressions: [expect.stringContaining("as long")],
  });
  expect(box.csv("all/samples.csv").length).toBe(28);
  expect((await box.json("report all")).regressions.length).toBe(1);
  expect((await box.cli("merge parts --out lenient --fail-slower 100000%")).code).toBe(0);
  await box.cli("bench d --cmd cat --repeat 1 --out x");
  expect((await box.cli("merge parts x --out mixed")).stderr).toContain("bench them together, or use compare");
});

test("in a project, the merged run is the last run, and its shards are no runs of the history", async () => {
  const settings = { paths: ["d"], solvers: [{ cmd: "cat" }], metrics: { k: "(\\d+)" }, maximize: "k" };
  const box = new Sandbox({ ...echoTests(4), "solvepool.json": JSON.stringify(settings) });
  for (const name of ["1/2", "2/2"]) await box.cli(`run --shard ${name}`);
  expect((await box.json("merge reports")).past).toMatchObject({ runs: 0, firstValues: 4 });
  expect((await box.json("run")).past).toMatchObject({ runs: 1, firstValues: 0 });
  expect((await box.json("history")).leftOut.length).toBe(2);
});

test.for([
  ["run d --shard 0/2", '--shard: "0/2" is outside its range, which is 1/2 to 2/2'],
  ["run d --shard 3/2", "is outside its range"],
  ["run d --shard 3", '"3" is not a shard, such as 3/16'],
  ["run d --shard 1/7", "--shard 1/7 asks for 7 shards of only 6 instances"],
  ["run d --shard 1/2 --slurm 2", "--shard does not work with --slurm"],
  ["run d --shard 1/2 --profile", "--profile does not work with --shard"],
  ["run d --sbatch=-c2", "--sbatch needs --slurm"],
  ["run d --slurm 2 --sbatch=--array=1", "--sbatch cannot take --array"],
  ["run d --slurm 2 --sbatch=--out=x", "--sbatch cannot take --output"],
  ["run d --slurm 2 --sbatch long", "--sbatch takes flags for sbatch, and long is none"],
  ["run d --slurm 2", "--slurm needs sbatch, which is not on the PATH"],
  ["run d --slurm 2 --redis redis://127.0.0.1:1", "--slurm does not work with --redis"],
  ["run d --slurm 2 --watch", "--watch does not work with --slurm"],
  ["tune d --shard 1/2", "--shard is for run and bench, and does not work with tune"],
  ["tune d --slurm 2", "--slurm is for run and bench, and does not work with tune"],
  ["merge d", "d holds no run"],
  ["merge s.sh", "s.sh is not a run folder"],
])("%s is refused", async ([words, message]) => {
  const solver = words.startsWith("merge") ? [] : ["--cmd", "/bin/cat"];
  const env = words.includes("--slurm") ? { PATH: "/nowhere" } : {};
  expect(await new Sandbox(FILES).cli([...words.split(" "), ...solver], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
