// A newcomer's mistakes. Each error ends in a command, and that command works.
import { split } from "shlex";
import { describe, expect, test } from "vitest";
import { GIT_AUTHOR } from "../support/git.ts";
import { echoTests, needs, Sandbox } from "../support/sandbox.ts";

const SOLVE = { "solve.ts": "export default (input: string) => input;" };
const G = "d --problem generic";
const OWN = `${G} --solver solve.ts`;
const AUTHOR = Object.entries(GIT_AUTHOR)
  .map(([name, value]) => `export ${name}=${value}`)
  .join("; ");

describe("the advice", () => mistakes(false));
describe("the advice, pasted", { tags: "integration" }, () => mistakes(true));

function mistakes(isPasted: boolean) {
  async function expectMended(box: Sandbox, line: string, wanted: string) {
    const { code, stderr } = await box.cli(split(line));
    const [heading, command] = stderr.trimEnd().split("\n").slice(-2);
    expect([code > 0, heading, command]).toEqual([true, "Try:", expect.stringContaining(wanted)]);
    if (!isPasted) return;
    const quick = command.replace(/ bench /, " bench --repeat 5 ");
    expect(await box.shell(`${AUTHOR}; ${quick}`)).toMatchObject({ code: 0 });
  }

  test.each([
    ["run", `run ${OWN}`],
    ["run d", `run ${OWN}`],
    ["d", `run ${OWN}`],
    ["rn d", `run ${OWN}`],
    ["run solve.ts", "run d --solver solve.ts --problem generic"],
    [`run ${G} solve.ts`, `run ${OWN}`],
    [`run ${G} --solver solve`, `run ${OWN}`],
    [`run ${G} --solver=slove.ts`, `run ${OWN}`],
    [`run ${G} --solvr solve.ts`, `run ${OWN}`],
    [`run ${G} --cmd solve.ts`, `run ${OWN}`],
    ["run dd --problem generic --solver solve.ts", `run ${OWN}`],
    ["run d --problem generc --solver solve.ts", `run ${OWN}`],
    [`run ${OWN} --timeout 2`, "--timeout 2s"],
    [`run ${OWN} --memory 256`, "--memory 256MB"],
    [`run ${OWN} --label a`, "--label a --solver solve.ts"],
    [`run ${OWN} --budget 3`, `run ${OWN}`],
    [`run ${OWN} --export a.csv`, "--export a.md"],
    [`run ${OWN} --minimize cost`, "--metric cost"],
    [`run ${OWN} --colour`, "help run"],
    [`run ${G} --cmd 'cat | sort'`, "sh -c"],
    [`run ${G} --cmd 'sh -c cat' --param k=1,2`, "'sh -c cat {k}'"],
    [`tune ${OWN} --param k=1-9 --budget 20`, "k=1..9"],
    [`tune ${OWN} --param k=1-9 --param t=0.5:0.9 --budget 20`, "k=1..9 --param t=0.5..0.9"],
    [`run ${G} --solver solve.ts,solve.ts`, "--solver solve.ts --solver solve.ts"],
    ["test d solve.ts", "run d --solver solve.ts"],
    ["compare solve.ts solve.ts", "run d --solver solve.ts --solver solve.ts"],
    [`run ${OWN} --minimize`, "help run"],
    ["solve d/1.in --solver solve.ts", "--problem generic"],
    ["gen rooks", "gen "],
  ])("%s", (line, wanted) => expectMended(new Sandbox({ ...echoTests(2), ...SOLVE }), line, wanted));

  test.each([
    ["--solver s.js", "--cmd 'node s.js'"],
    ["--solver 'sh s.sh'", "--cmd 'sh s.sh'"],
    ["--solver s.sh", "--cmd 'sh s.sh'"],
    ["--cmd s.sh", "--cmd 'sh s.sh'"],
    ["--solver named.mjs", "export default echo;"],
    ["--solver s.py --param a=1 --param b=2", "--cmd 's.py {a} {b}'"],
    ["--cmd program", "--cmd ./program"],
  ])("a solver as %s", (words, wanted) => {
    const box = new Sandbox({
      ...echoTests(1),
      "s.js": "console.log(1);",
      "s.sh": "cat",
      "s.py": "print(1)",
      "named.mjs": "export const echo = (input) => input;",
    });
    return expectMended(box.write({ program: "#!/bin/sh\ncat" }, 0o755), `run ${G} ${words}`, wanted);
  });

  test("with no instance at all, as a user of hyperfine would call it", () =>
    expectMended(
      new Sandbox(),
      "bench --cmd true",
      "echo 1 > tests/1.in && solvepool bench tests --cmd true --problem generic",
    ));

  test("a run folder that is missing, taken or of another command", async () => {
    const box = new Sandbox({ ...echoTests(1), ...SOLVE });
    for (const name of ["a", "b"]) await box.cli(`run ${OWN} --out reports/${name}`);
    await expectMended(box, "compare", "compare reports/a reports/b");
    await expectMended(box, "show", "show reports/b");
    await expectMended(box, "report reports", "report reports/b");
    await expectMended(box, "run --resume", "--out reports/b");
    await expectMended(box, `run ${OWN} --out reports/a`, "--resume");
    await expectMended(box, "bench --resume --out reports/a", "run --resume");
  });

  // Each of these goes on from what the last has mended.
  if (isPasted)
    test("a comparison with a commit that is not there", async (context) => {
      needs(context, "git");
      const box = new Sandbox({ ...echoTests(1), ...SOLVE, "new.ts": SOLVE["solve.ts"] });
      await expectMended(box, `run ${OWN} --against HEAD`, "git init && git add solve.ts && git commit");
      await expectMended(box, `run ${G} --solver new.ts --against HEAD`, "git add new.ts && git commit");
      await expectMended(box, `run ${OWN} --against trunk`, "--against HEAD");
      await expectMended(box, `run ${OWN} --fail-slower 100000%`, `bench ${OWN} --fail-slower 100000% --against HEAD`);
    });
}

test("through npx, the commands to paste have npx too", async () => {
  const box = new Sandbox(echoTests(1));
  const { stdout } = await box.runWith({ npm_lifecycle_script: "'solvepool'" }, `${G} --cmd false`);
  expect(stdout).toMatch(/^npx solvepool show /m);
});

test("a script after a --cmd without quotes gets a warning", async () => {
  const box = new Sandbox({ ...echoTests(1), "s.sh": "cat" });
  expect((await box.run(`${G} --cmd sh s.sh`)).stderr).toContain("s.sh is taken for an instance");
});

test("a range with a dash beside a true one gets a warning", async () => {
  const { warnings } = await new Sandbox({ ...echoTests(1), ...SOLVE }).json(
    `tune ${OWN} --param k=1..9 --param t=1-5 --budget 20`,
  );
  expect(warnings).toContain("--param t: the solver always gets the text 1-5; a range has two dots, as in 1..9");
});
