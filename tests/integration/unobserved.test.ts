/** @module-tag integration */
// Runs on a system that refuses the observer.
import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { doublingProject, editing, PAUSE, printed, SHARES_SCRATCH, unobservable } from "../support/observed.ts";
import { needs, until } from "../support/sandbox.ts";

const RUN = "run d --problem generic --out o --resume --json".split(" ");

test("any file of the project counts, and so does a program that the command names", async (context) => {
  needs(context, "gcc");
  const files = {
    "s.c": '#include "../k.h"\nint main() { int n; scanf("%d", &n); printf("%d", K * n); }',
    "../k.h": "#include <stdio.h>\n#define K 2",
  };
  const box = doublingProject({
    ...files,
    "../bin/mine": "#!/bin/sh\nread n; echo $((n * $(cat deep/k)))",
    "deep/k": "2",
  });
  const [start, env] = [unobservable(box), { PATH: `${box.path("bin")}:${process.env.PATH}` }];
  const resume = async () => {
    const { resumed, verdicts } = await printed(start([...RUN, "--solver", "s.c", "--cmd", "timeout 9 mine"], { env }));
    return [verdicts.AC, resumed?.reused];
  };
  expect([await resume(), await resume(), JSON.parse(box.read("p/o/run.json")).observed]).toEqual([
    [4, undefined],
    [4, 4],
    false,
  ]);
  for (const [edit, outcome] of [
    [{ "p/d/3.in": "3", "p/d/3.ans": "6", "p/.git/HEAD": "" }, [6, 4]],
    [{ "k.h": "#include <stdio.h>\n#define K 3" }, [3, 3]],
    [{ "p/deep/k": "3" }, [0, 0]],
    [{ "p/deep/new": "" }, [0, 0]],
    [{ "bin/mine": "#!/bin/sh\nread n; echo $((2 * n))" }, [3, 0]],
  ]) {
    box.write(edit);
    expect([edit, await resume()]).toEqual([edit, outcome]);
  }
});

test.for([
  ["stays", SHARES_SCRATCH],
  ["is a log from before", SHARES_SCRATCH.replaceAll("scratch.tmp", "old.log")],
  ["is removed", `${SHARES_SCRATCH}; rm scratch.tmp`],
])("tasks that share a scratch file which %s get right results", async ([, script], context) => {
  needs(context, "gcc");
  const box = doublingProject({ "s.sh": script, "old.log": "" }, 6);
  expect((await printed(unobservable(box)([...RUN, "--jobs", "3", "--cmd", "sh s.sh"]))).verdicts.AC).toBe(6);
});

test("an edit under the run leaves one version's results, and a missing reference answer gives JE", async (context) => {
  needs(context, "gcc");
  const script = (k: number) =>
    `read n; [ $n = 3 ] && touch ../began && until [ -e ../go ]; do sleep 0.02; done; echo $((${k} * n))`;
  const box = doublingProject({ "s.sh": script(3), "bare/1.in": "1" }, 4);
  const start = unobservable(box);
  const running = start([...RUN, "--jobs", "1", "--cmd", "sh s.sh"]);
  await until("it waits", () => box.has("began") && box.journalled("p/o") > 0);
  box.write({ "p/s.sh": script(2), go: "" });
  expect((await printed(running)).verdicts.AC).toBe(4);
  const checked = async (...more: string[]) =>
    (await printed(start("run bare --problem generic --cmd cat --checker testlib:true --json".split(" ").concat(more))))
      .verdicts;
  expect([await checked(), await checked("--no-reference")]).toMatchObject([{ JE: 1 }, { AC: 1 }]);
});

test("one task runs at a time unless --jobs is given, so a scratch file may be anywhere", async (context) => {
  needs(context, "gcc");
  const box = doublingProject({ "s.sh": `cd ..; ${SHARES_SCRATCH}` }, 6);
  const start = unobservable(box);
  const { stdout, stderr } = await start([...RUN, "--cmd", "sh s.sh"]).done;
  expect([JSON.parse(stdout).verdicts.AC, stderr.includes("give --jobs")]).toEqual([6, availableParallelism() > 1]);
  const jobsAfter = async (...flags: string[]) => {
    await start(["run", "--resume", "--out", "o", ...flags]).done;
    return JSON.parse(box.read("p/o/run.json")).jobs;
  };
  expect([await jobsAfter(), await jobsAfter("--jobs", "3"), await jobsAfter()]).toEqual([1, 3, 3]);
});

test("a checker finds the file that its own task has left", async (context) => {
  needs(context, "gcc");
  const box = doublingProject({ "s.sh": "read n; echo $((2 * n)) > ../left" }, 40);
  const words = [...RUN, "--cmd", "sh s.sh", "--checker", `testlib:sh -c 'cmp ../left "$2"'`];
  expect((await printed(unobservable(box)(words))).verdicts.AC).toBe(40);
});

test.for([
  [
    "an edit, and one more",
    "",
    [
      [2, { "p/k.txt": "4" }],
      [3, { "p/k.txt": "2" }],
    ],
  ],
  [
    "an edit during the first task of two tries",
    "",
    [
      [1, { "p/k.txt": "4" }],
      [1, { "p/k.txt": "2" }],
    ],
  ],
  ["an edit beside a log", "echo >> log.txt", [[3, { "p/k.txt": "2" }]]],
  ["an edit beside each task's own file", "echo > out$n.txt", [[3, { "p/k.txt": "2" }]]],
  [
    "two new files",
    "",
    [
      [2, { "p/notes.txt": "" }],
      [3, { "p/other.txt": "2" }],
    ],
  ],
  ["a new file", "", [[3, { "p/other.txt": "2" }]]],
])("after %s, the results are one version's", async ([, writes, edits], context) => {
  needs(context, "gcc");
  const script = `read n; k=$(cat other.txt || cat k.txt); ${PAUSE}; sleep 0.1; ${writes}\necho $((k * n))`;
  const box = doublingProject({ "s.sh": script, "k.txt": "3" }, 5);
  const running = unobservable(box)([...RUN, "--cmd", "sh s.sh"]);
  expect(await editing(box, running, edits)).toMatchObject({ verdicts: { AC: 5 }, editsLeft: 0 });
});

test.for([
  ["run", "one of two solvers keeps a log", ["--cmd", "sh -c 'echo >> log; . ./s.sh'", "--cmd", "sh s.sh"], 12],
  ["run", "one variant keeps a log", ["--cmd", "sh -c '[ {k} = a ] && echo >> log; . ./s.sh'", "--param", "k=a,b"], 12],
  ["bench", "a solver keeps a log", ["--cmd", "sh -c 'echo >> log; . ./s.sh'", "--repeat", "2"], 6],
  [
    "run",
    "a task that fails leaves its scratch file",
    ["--cmd", "sh -c ': > scratch; . ./s.sh; [ $n != 3 ] && rm scratch'"],
    5,
  ],
])("%s comes to its end where %s", async ([command, , words, accepted], context) => {
  needs(context, "gcc");
  const box = doublingProject({ "s.sh": "read n; sleep 0.11; echo $((2 * n))" }, 6);
  const { finished, verdicts } = await printed(unobservable(box)([command, ...RUN.slice(1), ...words]));
  expect([finished, verdicts.AC]).toEqual([true, accepted]);
});

test.for([
  [
    "has a cache of one file for each instance",
    "mkdir -p cache; f=cache/$(echo $n | md5sum | tr 0-9 g-p | cut -c1-9); [ -f $f ] || : > $f",
  ],
  ["writes a file with the instance's name", 'mkdir -p "out/$1"; echo > "out/$1/solution_$1.txt"'],
  ["writes code for each task", "echo true > model.sh"],
  ["writes to a .log now and then", "[ $n = 2 ] && echo >> warnings.log"],
])("a solver that %s comes to its end, also in a second run", async ([, writes], context) => {
  needs(context, "gcc");
  const box = doublingProject(
    { "s.sh": `read n; sleep 0.11; set -- $(basename $1 .in); ${writes}; echo $((2 * n))` },
    0,
  );
  for (const [n, name] of ["one", "two", "three", "four", "five", "six", "seven"].entries())
    box.write({ [`p/d/${name}.in`]: `${n}`, [`p/d/${name}.ans`]: `${2 * n}` });
  const start = unobservable(box);
  const run = async (out: string) =>
    (await start([...RUN, "--out", out, "--cmd", "sh -c 'sh s.sh {} < {}'"]).done).code;
  expect([await run("a"), await run("b")]).toEqual([0, 0]);
});

test("a file that only some tasks change ends the run, which names the way on", async (context) => {
  needs(context, "gcc");
  const box = doublingProject({ "s.sh": "read n; sleep 0.11; [ $n = 2 ] && echo >> best; echo $((2 * n))" }, 3);
  const start = unobservable(box);
  const run = (...more: string[]) => start([...RUN, "--cmd", "sh s.sh", ...more]).done;
  expect(await run()).toMatchObject({ code: 2, stderr: expect.stringMatching(/best changed.*--assume-same/) });
  expect((await run("--assume-same", "best")).code).toBe(0);
});

test("two runs have the same checker while the files that its code names are the same", async (context) => {
  needs(context, "gcc");
  const box = doublingProject({
    "s.sh": "cat",
    "gen.sh": "",
    "check.sh": ". ./rule.sh",
    "rule.sh": "cat data/weights.txt",
    "data/weights.txt": "1",
    "notes.md": "",
  });
  const start = unobservable(box);
  const run = (out: string) =>
    start([..."run d --problem generic --out".split(" "), out, "--cmd", "sh s.sh", "--checker", "testlib:sh check.sh"])
      .done;
  const warningsAfter = async (edit: Record<string, string>, out: string) => {
    box.write(edit);
    await run(out);
    return (await box.json(`compare p/a p/${out}`)).warnings.filter((text) => text.includes("checkers"));
  };
  await run("a");
  expect(await warningsAfter({ "p/s.sh": "cat # edited", "p/gen.sh": "#", "p/notes.md": "new" }, "b")).toEqual([]);
  expect(await warningsAfter({ "p/data/weights.txt": "2" }, "w")).toEqual(["the checkers differ in data/weights.txt"]);
  expect(await warningsAfter({ "p/rule.sh": "true", "p/data/weights.txt": "1" }, "c")).toEqual([
    "the checkers differ in rule.sh",
  ]);
});
