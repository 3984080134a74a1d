// Kattis packages: what could change a verdict is applied, or named in a warning.
import { expect, test } from "vitest";
import { needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

const CURRENT = "problem_format_version: 2025-09\n";

/** `cat` gives the first test's answer exactly, and the second's nearly. */
function packageWith(files: Record<string, string>): Sandbox {
  const all = {
    "problem.yaml": "name: Near\n",
    "data/sample/1.in": "1",
    "data/sample/1.ans": "1",
    "data/secret/2.in": "2.001",
    "data/secret/2.ans": "2",
    ...files,
  };
  return new Sandbox().write(Object.fromEntries(Object.entries(all).map(([path, text]) => [`p/${path}`, text])), 0o755);
}

async function judged(box: Sandbox, words = "p") {
  const { rows, stdout, stderr, verdicts } = await box.run(`${words} --cmd cat --json`);
  expect(stderr).toBe("");
  return { rows, verdicts: verdicts.join(" "), warnings: JSON.parse(stdout).warnings };
}

/** Rejects every answer, with its flags as the reason. */
const ECHO_FLAGS = '#!/bin/sh\nfolder=$3; shift 3; printf "[%s]" "$@" > "$folder/judgemessage.txt"; exit 43';

test("a package is recognised by its problem.yaml, wherever it is named from, unless its files are built in", async () => {
  const box = packageWith({
    "problem.yaml": "validator_flags: float_tolerance 0.01",
    "submissions/3.in": "",
    "data/invalid_input/4.in": "",
  });
  expect(await judged(box)).toMatchObject({ verdicts: "AC AC", warnings: [], rows: [{ problem: "p" }, {}] });
  for (const path of ["p/data/secret", "p/data/secret/2.in", box.path("p/data/secret")])
    expect((await judged(box, path)).verdicts).toBe("AC");
  expect((await box.cli("run . --cmd cat", { cwd: "p" })).stdout).toContain("All 2 tasks accepted");
  expect((await box.cli("check p/data/secret/2.in p/data/secret/2.in")).stdout).toBe("AC\n");

  box.write({ "q/problem.yaml": "", "q/data/secret/1.in": "1\nS\n", "r/problem.yaml": "", "r/data/secret/1.in": "1" });
  expect((await box.run("q")).rows).toMatchObject([{ problem: "painter", verdict: "AC" }]);
  expect((await box.run("p r --cmd cat")).stderr).toContain("./p and ./r are different Kattis packages");
});

test.each([
  ["a test's own flags", { "data/secret/2.yaml": "output_validator_args: [float_tolerance, 0.01]" }, "AC AC"],
  [
    "a test's own lack of flags",
    {
      "data/secret/test_group.yaml": "output_validator_args: [float_tolerance, '0.01']",
      "data/secret/2.yaml": "output_validator_args: []",
    },
    "AC WA",
  ],
  [
    "a test's description alone",
    {
      "data/secret/test_group.yaml": "output_validator_args: [float_tolerance, '0.01']",
      "data/secret/2.yaml": "description: near",
    },
    "AC AC",
  ],
  [
    "flags as a map",
    { "data/secret/testdata.yaml": "output_validator_flags:\n  name: default\n  flags: float_tolerance 0.01" },
    "AC AC",
  ],
  ["flags that are null", { "problem.yaml": "validator_flags: ~" }, "AC WA"],
  [
    "a constant in the flags",
    {
      "problem.yaml": `${CURRENT}constants:\n  eps: 1e-2`,
      "data/secret/test_group.yaml": "output_validator_args:\n- float_tolerance\n- {{eps}}",
    },
    "AC AC",
  ],
  [
    "files that are no tests",
    {
      "problem.yaml": CURRENT,
      "data/secret/-old.in": "1",
      "data/secret/2 (copy).in": "1",
      "data/secret/-g/1.in": "1",
      "data/secret/notes.txt": "1",
    },
    "AC WA",
  ],
  ["a byte-order mark in the answer", { "data/sample/1.in": "\ufeff1" }, "WA WA"],
  [
    "a validator that needs over 5 s",
    {
      "problem.yaml": CURRENT,
      "output_validator/run": '#!/bin/sh\ngrep -q 2 "$1" && cmp -s - "$1" && sleep 6; exit 42',
    },
    "AC AC",
  ],
  [
    "a validator past its own limit",
    {
      "problem.yaml": `${CURRENT}limits:\n  validation_time: 1`,
      "output_validator/run": "#!/bin/sh\ngrep -q 2.001 - && sleep 100; exit 42",
    },
    "AC JE",
  ],
  [
    "a build script that records its folder",
    {
      "problem.yaml": CURRENT,
      "output_validator/build": '#!/bin/sh\nprintf \'#!/bin/sh\\nexec sh "%s/v.sh"\' "$PWD" > run',
      "output_validator/v.sh": "exit 42",
    },
    "AC AC",
  ],
  ["a run script without a #! line", { "problem.yaml": CURRENT, "output_validator/run": "exit 42" }, "AC AC"],
  [
    "a constant in a run script",
    { "problem.yaml": `${CURRENT}constants: {yes: 42}`, "output_validator/run": "#!/bin/sh\nexit {{yes}}" },
    "AC AC",
  ],
])("%s: as the format says", async (_, files, verdicts) => {
  expect(await judged(packageWith(files), "p --timeout 1s")).toMatchObject({ verdicts, warnings: [] });
});

test("flags reach a validator as they were written", async () => {
  const settings = {
    "problem.yaml": CURRENT,
    "data/sample/1.yaml": "output_validator_args: [1.0, 010, 1e3, no, two words]",
  };
  expect((await judged(packageWith({ ...settings, "output_validator/run": ECHO_FLAGS }))).rows[0].detail).toBe(
    "[1.0][010][1e3][no][two words]",
  );
});

test.for([
  ["g++", "v.c++", "int main() { return {{yes}}; }"],
  ["g++", "v.C", "class A {}; int main() { return 42; }"],
  ["python3", "v.py3", "raise SystemExit({{yes}})"],
])(
  "a validator is built by %s from %s, with the package's constants",
  { tags: "integration" },
  async ([tool, name, source], context) => {
    needs(context, tool);
    const box = packageWith({
      "problem.yaml": `${CURRENT}constants:\n  yes: 42`,
      [`output_validator/${name}`]: source,
      "output_validator/-old.cpp": "}",
    });
    expect([(await judged(box)).verdicts, box.read(`p/output_validator/${name}`)]).toEqual(["AC AC", source]);
    box.write({ "p/problem.yaml": `${CURRENT}constants:\n  yes: 43` });
    expect((await judged(box)).verdicts).toBe(source.includes("yes") ? "WA WA" : "AC AC");
  },
);

test.each([
  [{ "problem.yaml": `${CURRENT}limits:\n  time_limit: 1` }, "p", { timeoutMs: 1000 }],
  [{ "problem.yaml": `${CURRENT}limits:\n  time_limit: 1` }, "p --timeout 3s", { timeoutMs: 3000 }],
  [{ ".timelimit": "2.5\n" }, "p", { timeoutMs: 2500 }],
  [{ "domjudge-problem.ini": "timelimit='3'\n" }, "p", { timeoutMs: 3000 }],
  [{ "problem.yaml": "limits:\n  memory: 64\n  output: 8" }, "p", { memoryBytes: 2 ** 26, outputBytes: 2 ** 23 }],
])("the limits of %j are applied to %s", async (files, words, limits) => {
  const box = packageWith(files);
  const { out } = await box.run(`${words} --cmd cat`);
  expect(JSON.parse(box.read(`${out}/run.json`)).limits).toMatchObject(limits);
});

test("a program gets its test's args and files, and runs again when they change", async () => {
  const box = packageWith({
    "problem.yaml": CURRENT,
    "data/secret/2.yaml": "args: [k.txt]",
    "data/secret/2.files/k.txt": "2",
  });
  const verdicts = async (files = {}) => {
    await box.write(files).cli("run p --cmd cat --out o --resume");
    return box.csv("o/results.csv").map(({ verdict }) => verdict);
  };
  expect(await verdicts()).toEqual(["AC", "AC"]);
  expect(await verdicts({ "p/data/secret/2.files/k.txt": "3" })).toEqual(["AC", "WA"]);
  expect(await verdicts({ "p/data/secret/2.yaml": "args: [gone]" })).toEqual(["AC", "RTE"]);
});

test.each([
  [{ "problem.yaml": "validator_flag: case_sensitive" }, "cannot apply validator_flag"],
  [{ "problem.yaml": "validation:\n  scoring: true" }, "validation.scoring"],
  [{ "problem.yaml": "limits:\n  memory: 1GB" }, "must be a positive number"],
  [{ "problem.yaml": "limits:\n  code: 0.01" }, "over its limit on code"],
  [{ "problem.yaml": `${CURRENT}languages: [cpp]` }, "allows only cpp"],
  [{ "data/secret/2.yaml": "args: [--fast]" }, "only a program can take"],
  [{ "data/secret/2.yaml": "hint: [" }, "2.yaml"],
  [{ "data/secret/2.yaml": "output_validator_args: [loose]" }, 'has no flag "loose"'],
  [{ "problem.yaml": "validator_flags: strict", "output_validators/v/run": ECHO_FLAGS }, "validation: custom"],
  [{ "include/cpp/lib.h": "" }, "include/"],
  [{ "static_validator/run": "" }, "static_validator/"],
])("a package with %j is refused for a module", async (files, cause) => {
  const { code, stderr } = await packageWith(files)
    .write({ "s.mjs": "export default (x) => x;" })
    .run("p --solver s.mjs");
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test.each([
  [{ "problem.yaml": "limits:\n  time_multiplier: 3" }, "derives the time limit"],
  [{ "data/secret/testdata.yaml": "grader_flags: accept_if_any_accepted" }, "grader"],
  [
    { "output_validators/v/run": ECHO_FLAGS },
    'output_validators/ is not used, since problem.yaml does not say "validation: custom"',
  ],
])("a package with %j runs, with a warning", async (files, warning) => {
  expect(await judged(packageWith(files))).toMatchObject({
    verdicts: "AC WA",
    warnings: [expect.stringContaining(warning)],
  });
});

test("a limit that the run has too gets no warning, and the user's tolerance goes on top of the package's flags", async () => {
  const box = packageWith({
    "problem.yaml": `${CURRENT}limits:\n  time_limit: 2\n  memory: 2048`,
    "data/sample/1.in": "yes",
    "data/sample/1.ans": "YES",
  });
  expect(await judged(box, "p --timeout 2s --tolerance 0.01")).toMatchObject({ verdicts: "AC AC", warnings: [] });
});

test("stress judges by the secret tests' flags, and replays a test where it stands", async () => {
  const box = packageWith({
    "data/secret/test_group.yaml": "output_validator_args: [float_tolerance, 0.1]",
    "data/sample/1.in": "1.01",
  });
  const hunt = ["stress", "--problem", "p", "--gen", "echo {seed}.01", "--oracle", "cut -d. -f1", "--cmd", "cat"];
  expect((await box.cli([...hunt, "--seed", "1", "--time", "200ms"])).code).toBe(0);
  const { replay } = JSON.parse((await box.cli("stress p/data/sample/1.in --cmd cat --json")).stdout);
  expect((await box.run(replay.replace("solvepool run ", ""))).verdicts).toEqual(["WA"]);
});

const PYTHON_UTIL = { "output_validator/util.py": "CODE = 42" };
const C_AND_CPP = (declaration: string, source: string) => ({
  "output_validator/a.c": source,
  "output_validator/v.cpp": `${declaration} int code();\nint main() { int *own = new int(code()); return *own; }`,
});

test.for<[string, Record<string, string>]>([
  ["g++", C_AND_CPP("", "int code() { return 42; }")],
  ["g++", C_AND_CPP('extern "C"', "int code() { int class = 42; return class; }")],
  [
    "python3",
    { ...PYTHON_UTIL, "output_validator/__main__.py": "import util\nfrom .util import CODE\nraise SystemExit(CODE)" },
  ],
  ["python3", { ...PYTHON_UTIL, "output_validator/Main.py": "import util\nraise SystemExit(util.CODE)" }],
])("a validator of several files for %s runs (%#)", async ([tool, files], context) => {
  needs(context, tool);
  expect((await judged(packageWith({ "problem.yaml": CURRENT, ...files }))).verdicts).toBe("AC AC");
});

test.each([
  ["validation: custom score", {}, "JE JE"],
  [`${CURRENT}type: scoring`, { "data/secret/test_group.yaml": "max_score: unbounded" }, "AC JE"],
  [`${CURRENT}type: scoring`, { "data/secret/test_group.yaml": "max_score: 100" }, "AC AC"],
])("a validator that accepts and writes no score, under %j and %j", async (settings, files, verdicts) => {
  const box = packageWith({ "problem.yaml": settings, "output_validators/v/run": "#!/bin/sh\nexit 42", ...files });
  expect((await judged(box)).verdicts).toBe(verdicts);
});
