import { expect, test } from "vitest";
import { CLI, LIBRARY } from "../support/paths.ts";
import { needs, runWithOneJob, Sandbox } from "../support/sandbox.ts";

runWithOneJob();

test("generic judges by tokens, with case, and leaves inputs untouched", async () => {
  const raw = "\ufeffcases: 12\r\n  x";
  const box = new Sandbox({ "d/1.in": "a  b", "d/1.out": "a\nb\n", "d/2.in": "Yes", "d/2.out": "YES", "d/3.in": raw });
  const { rows, out } = await box.run("d --problem generic --cmd cat");
  expect(rows).toMatchObject([
    { verdict: "AC", n: "", reference: "" },
    { verdict: "WA" },
    { verdict: "UNCHECKED", n: "12" },
  ]);
  expect(box.read(`${out}/${rows[2].answer}`)).toBe(raw);
});

test("a testlib checker gets input, output and answer, and its exit codes are understood", async () => {
  const box = new Sandbox({ "check.sh": 'echo "$(cat "$2") for $(cat "$3")" >&2; exit "$(cat "$1")"' });
  for (const code of [0, 1, 2, 3, 4, 8]) box.write({ [`d/${code}.in`]: `${code}`, [`d/${code}.ans`]: "jury" });
  const { rows, verdicts } = await box.run(
    "d --problem generic",
    "--cmd",
    "echo mine",
    "--checker",
    "testlib:sh check.sh",
  );
  expect([verdicts, rows[1].detail]).toEqual([["AC", "WA", "WA", "JE", "WA", "WA"], "mine for jury"]);
});

test("solvepool check works as the Kattis checker of a generic run", async () => {
  const box = new Sandbox().withSamples();
  const { rows } = await box.run(
    "samples/painter/1.in --problem generic",
    "--cmd",
    `${process.execPath} ${CLI} solve`,
    "--cmd",
    "cat",
    "--checker",
    `kattis:${process.execPath} ${CLI} check`,
  );
  expect(rows).toMatchObject([
    { verdict: "AC", reference: "ok" },
    { verdict: "WA", detail: "the answer has more than two lines" },
  ]);
});

test("a problem module with a checker alone is enough", async () => {
  const source = `import { defineProblem } from ${JSON.stringify(LIBRARY)};\nexport default defineProblem({ check: (input: string, output: string) => Number(output) % 2 === 0 });`;
  const { rows } = await new Sandbox({ "even.ts": source, "d/1.in": "1", "d/2.in": "2" }).run(
    "d --problem even.ts --cmd cat",
  );
  expect(rows).toMatchObject([
    { problem: "even", verdict: "WA", in_bounds: "" },
    { verdict: "AC", n: "2" },
  ]);
});

test("a problem module validates, cleans, solves, proves infeasible and generates", async () => {
  const source = `import { defineProblem, InfeasibleInstanceError } from ${JSON.stringify(LIBRARY)};
    export default defineProblem({
      id: "halves",
      validate(input) { if (!/^\\s*\\d+\\s*$/.test(input)) throw new Error("not a number"); return input.trim(); },
      inBounds: (input) => input < 10,
      check: (input, output) => ({ verdict: 2 * output === Number(input) ? "AC" : "WA", detail: "got " + output }),
      solvers: { divide(input) { if (input % 2) throw new InfeasibleInstanceError("it is odd"); return String(input / 2); } },
      families: { even: (n) => String(2 * n) },
    });`;
  const box = new Sandbox({ "halves.mjs": source, "d/a.in": "x", "d/b.in": "3", "d/c.in": " 4 \n" });
  await box.cli("gen halves.mjs --n 6 --out d");
  const { rows } = await box.run("d --problem halves.mjs --solver default --cmd cat");
  expect(rows.map((row) => [row.verdict, row.in_bounds, row.detail].join(" "))).toEqual([
    "INVALID  not a number",
    "INFEASIBLE true it is odd",
    "INFEASIBLE true it is odd",
    "AC true got 2",
    "WA true got 4",
    "AC false got 6",
    "WA false got 12",
  ]);
  expect((await box.cli("check d/c.in - --problem halves.mjs", { input: "2" })).stdout).toBe("AC: got 2\n");
});

const PACKAGE_DATA = {
  "p/data/sample/1.in": "Yes 1.004",
  "p/data/sample/1.ans": "YES 1",
  "p/data/secret/g/2.in": "Yes 1.004",
  "p/data/secret/g/2.ans": "YES 1",
};

test("a Kattis package brings its data and its flags, group by group", async () => {
  const settings = {
    "p/problem.yaml": "validator_flags: float_tolerance 0.01\n",
    "p/data/secret/testdata.yaml": "output_validator_flags: case_sensitive\n",
  };
  const box = new Sandbox({ ...PACKAGE_DATA, ...settings, "p/data/invalid_input/3.in": "", "p/submissions/4.in": "" });
  for (const paths of ["", "p "]) {
    expect((await box.run(`${paths}--problem p --cmd cat`)).rows).toMatchObject([
      { problem: "p", verdict: "AC" },
      { verdict: "WA" },
    ]);
  }
});

test.for([
  [
    "g++",
    {
      "p/output_validators/v/main.cpp":
        '#include <fstream>\n#include <string>\n#include "code.h"\nint main(int, char** a) { std::ofstream(std::string(a[3]) + "judgemessage.txt") << a[4]; return CODE; }',
      "p/output_validators/v/code.h": "#define CODE 43",
    },
  ],
  [
    "python3",
    {
      "p/output_validator/v.py":
        'import sys\nopen(sys.argv[3] + "judgemessage.txt", "w").write(sys.argv[4])\nsys.exit(43)',
    },
  ],
  [
    "sh",
    {
      "p/output_validators/v/build": "#!/bin/sh\ncp template run",
      "p/output_validators/v/template": '#!/bin/sh\necho "$4" > "$3judgemessage.txt"; exit 43',
    },
  ],
] as const)("a Kattis package's validator is built with %s, and gets its flags", async ([tool, files], context) => {
  needs(context, tool);
  const box = new Sandbox({
    ...PACKAGE_DATA,
    "p/problem.yaml": "validation: custom\nvalidator_flags: strict\n",
    ...files,
  });
  expect((await box.run("--problem p --cmd cat")).rows[0]).toMatchObject({
    verdict: "WA",
    detail: "strict",
    reference: "bad",
  });
});

test.each([
  ["type: interactive", "has no output validator to talk to"],
  ["type: [interactive, multi-pass]", "multi-pass problems are not supported"],
  ["type: [scoring, multi-pass]", "multi-pass problems are not supported"],
  ["validation: custom", "output_validators"],
  ["validator_flags: sloppy", "sloppy"],
  ["a: [", "problem.yaml"],
])("a package with %j is refused by name", async (yaml, message) => {
  const { code, stderr } = await new Sandbox({ ...PACKAGE_DATA, "p/problem.yaml": yaml }).run("--problem p --cmd cat");
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
