/** @module-tag integration */
import { randomInt } from "node:crypto";
import { expect, test } from "vitest";
import { CASES } from "../support/paths.ts";
import { echoTests, needs, processesWith, Sandbox, until } from "../support/sandbox.ts";

/** Three instances of "print the input". The fault strikes on the second. */
function echoProblem(): Sandbox {
  return new Sandbox(echoTests(3));
}

const limitsFor = (verdict: string) =>
  `d --problem generic --jobs 1 --memory 200MB --output-limit 2MB --timeout ${verdict === "TLE" ? "1s" : "60s"}`;

async function expectAlone(run: ReturnType<Sandbox["run"]>, verdict: string, detail: string): Promise<void> {
  const { verdicts, rows, stderr } = await run;
  expect([verdicts, stderr]).toEqual([["AC", verdict, "AC"], ""]);
  expect(rows[1].detail).toMatch(new RegExp(detail));
}

test.each([
  ["an endless loop", "for (;;);", "TLE", "time limit"],
  ["a promise that never settles", "return new Promise(() => {});", "TLE", "time limit"],
  ["process.exit", 'console.error("goodbye"); process.exit(3);', "RTE", "exit code 3; stderr: goodbye"],
  ["process.exit(0)", "process.exit(0);", "RTE", "exit code 0"],
  ["throw null", "throw null;", "RTE", "threw null"],
  ["a stack overflow", "const deeper = () => deeper() + 1; deeper();", "RTE", "call stack.*mine.mjs:1"],
  ["a segfault", 'process.kill(process.pid, "SIGSEGV");', "RTE", "SIGSEGV"],
  ["a stray rejection", 'Promise.reject(new Error("stray"));', "RTE", "uncaught Error: stray.*mine.mjs:1"],
  ["a stray rejection with no error", 'Promise.reject("stray");', "RTE", "uncaught .*stray"],
  [
    "an error deep in a timer",
    "const down = (n) => (n ? down(n - 1) : null.late); await new Promise(() => setTimeout(down, 0, 50));",
    "RTE",
    "uncaught TypeError.*late.*mine.mjs:1",
  ],
  ["a long stray error", 'Promise.reject(new Error("start" + "x".repeat(5000)));', "RTE", "Error: start.*mine.mjs:1"],
  ["its own handler", 'process.on("uncaughtException", () => {}); Promise.reject(new Error("meant"));', "AC", "^$"],
  ["no answer", "return;", "RTE", "returned undefined"],
  ["a negative array length", "new Array(-1);", "RTE", "Invalid array length"],
  ["an array that grows", "for (const all = []; ; ) all.push(all.length);", "MLE", "memory"],
  ["typed arrays that grow", "for (const all = []; ; ) all.push(new Uint8Array(1e6).fill(1));", "MLE", "memory"],
  ["a huge answer", 'return "x".repeat(3e6);', "OLE", "output limit"],
  [
    "endless logging",
    'for (const line = "x".repeat(1e5); ; ) await new Promise((go) => process.stdout.write(line, go));',
    "OLE",
    "output limit",
  ],
  ["console.log", 'console.log("x".repeat(1e6)); console.error("y".repeat(1e6));', "AC", "^$"],
])("a module with %s", async (_, fault, verdict, detail) => {
  const box = echoProblem().write({
    "mine.mjs": `export default async (input) => { if (input === "2\\n") { ${fault} } return input; };`,
  });
  await expectAlone(box.run(`${limitsFor(verdict)} --solver mine.mjs`), verdict, detail);
});

test("an array that meets V8's own cap under the default limit is MLE too", { tags: "soak" }, async () => {
  const box = echoProblem().write({
    "mine.mjs": 'export default (input) => { for (const all = []; input === "2\\n"; ) all.push(1); return input; };',
  });
  await expectAlone(box.run("d --problem generic --solver mine.mjs --timeout 100s"), "MLE", "memory");
});

test("memory that earlier tasks leaked fails no later one", async () => {
  const box = echoProblem().write({
    "mine.mjs": "const kept = []; export default (input) => (kept.push(Buffer.alloc(120e6, 1)), input);",
  });
  await expectAlone(box.run(`${limitsFor("AC")} --solver mine.mjs`), "AC", "^$");
});

test.for([
  ["an endless loop", "for (;;);", "TLE", "time limit"],
  ["a sleeper", "sleep(100);", "TLE", "time limit"],
  ["a segfault", 'fputs("about to fall", stderr); *(volatile int*)0 = 1;', "RTE", "SIGSEGV; stderr: about to fall"],
  [
    "endless recursion",
    "int deeper(volatile int* up) { volatile int own = *up; return deeper(&own) + own; } deeper(&n);",
    "RTE",
    "SIGSEGV",
  ],
  ["a stack of 50 MB", "volatile char frame[50000000]; frame[0] = 1;", "AC", "^$"],
  ["an exit code", "return 7;", "RTE", "exit code 7"],
  ["memory that grows", "for (;;) { volatile char* page = malloc(4096); *page = 1; }", "MLE", "memory limit"],
  ["endless output", 'for (;;) puts("2");', "OLE", "output limit"],
  [
    "a megabyte on both streams",
    "for (int i = 0; i < 1 << 20; i++) { putchar(' '); if (i % 64 == 0) fprintf(stderr, \"%64d\", i); }",
    "AC",
    "^$",
  ],
])("a C program with %s", async ([, fault, verdict, detail], context) => {
  needs(context, "gcc");
  const includes = ["stdio", "stdlib", "unistd"].map((name) => `#include <${name}.h>\n`).join("");
  const box = echoProblem().write({
    "mine.c": `${includes}int main() { int n; scanf("%d", &n); if (n == 2) { ${fault} } printf("%d", n); }`,
  });
  await expectAlone(box.run(`${limitsFor(verdict)} --solver mine.c`), verdict, detail);
});

test("a program may exit without reading a large input, or spoil the file that it is given", async () => {
  const input = "7 ".repeat(1e6);
  const box = new Sandbox({ "d/1.in": input, "d/1.ans": "ok" });
  const { verdicts } = await box.run(
    "d --problem generic",
    "--cmd",
    "echo ok",
    "--cmd",
    `sh -c 'echo spoilt > "$0"; echo ok' {}`,
  );
  expect([verdicts, box.read("d/1.in") === input]).toEqual([["AC", "AC"], true]);
});

test("changing the input buffer fools neither the checker nor the next solver", async () => {
  const box = new Sandbox({
    "d/1.in": "2\nW.\n..\n",
    "cheat.mjs": 'export const solveBytes = (input) => (input.fill(46, 2, 4), Buffer.from(".W\\nW.\\n"));',
  });
  expect((await box.run("d --solver cheat.mjs --solver scan")).verdicts).toEqual(["WA", "AC"]);
});

test("a solver is never blamed for an invalid or infeasible instance", async () => {
  const { verdicts } = await new Sandbox().run(`${CASES}/infeasible ${CASES}/invalid --problem tournament --cmd false`);
  expect(new Set(verdicts)).toEqual(new Set(["INFEASIBLE", "INVALID"]));
});

test.each([
  ["crashes", "kill -SEGV $$", "SIGSEGV"],
  ["hangs", "sleep 100", "time limit"],
  ["exits with 0 under the Kattis convention", "exit 0", "exit code 0"],
])("a checker that %s is JE", async (_, fault, detail) => {
  const box = new Sandbox({
    "d/1.in": "1",
    "d/2.in": "2",
    "d/3.in": "3",
    "check.sh": `if grep -q 2 "$1"; then ${fault}; fi; exit 42`,
  });
  await expectAlone(
    box.run("d --problem generic --cmd cat --timeout 1s", "--checker", "kattis:sh check.sh"),
    "JE",
    detail,
  );
});

test.each([
  ["throws", 'throw new Error("oops")', "oops"],
  ["hangs", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", "time limit"],
  ["returns nonsense", "return 42", "must return"],
])("a problem module's checker that %s is JE", async (_, fault, detail) => {
  const box = echoProblem().write({
    "problem.mjs": `export default { check(input) { if (input === "2\\n") { ${fault} } return true; } };`,
  });
  await expectAlone(box.run("d --problem problem.mjs --cmd cat --timeout 1s"), "JE", detail);
});

const HANGERS: Record<
  string,
  (sleeper: string) => { words: string[]; files: Record<string, string>; env?: Record<string, string> }
> = {
  "a wrapper script": (sleeper) => ({
    words: ["--cmd", "sh wrap.sh"],
    files: { "wrap.sh": `(${sleeper} &); sh -c '${sleeper}; true'` },
  }),
  "a wrapper script, with no compiler": (sleeper) => ({
    words: ["--cmd", "sh wrap.sh"],
    files: { "wrap.sh": `${sleeper} & ${sleeper}; true` },
    env: { CC: "no-such-compiler" },
  }),
  "a module": (sleeper) => ({
    words: ["--solver", "mine.mjs"],
    files: {
      "mine.mjs": `import { exec } from "node:child_process"; export default () => { exec("timeout 400 ${sleeper}"); for (;;); };`,
    },
  }),
};

test.each(Object.keys(HANGERS).flatMap((kind) => ["its timeout", "SIGINT", "SIGKILL"].map((end) => [kind, end])))(
  "no process of %s outlives %s",
  async (kind, end) => {
    const seconds = `300.${randomInt(1e9)}`;
    const { words, files, env } = HANGERS[kind](`sleep ${seconds}`);
    const box = new Sandbox({ "d/1.in": "1", ...files });
    const { child, done } = box.start(
      ["run", "d", "--problem", "generic", ...words, "--timeout", end.startsWith("SIG") ? "100s" : "2s"],
      { env },
    );
    await until("the grandchild runs", () => processesWith(seconds).length > 0);
    if (end.startsWith("SIG")) child.kill(end as NodeJS.Signals);
    expect((await done).code).toBe({ SIGINT: 130, SIGKILL: null, "its timeout": 1 }[end]);
    await until("the grandchild is gone", () => processesWith(seconds).length === 0, 5000);
  },
);

test("a daemon that leaves its process group ends with its task", async (context) => {
  needs(context, "gcc", "setsid");
  const seconds = `300.${randomInt(1e9)}`;
  const box = echoProblem().write({ "wrap.sh": `setsid -f sleep ${seconds}; cat` });
  expect((await box.run("d --problem generic", "--cmd", "sh wrap.sh")).code).toBe(0);
  expect(processesWith(seconds)).toEqual([]);
});

test("a module that no longer loads after a crash fails its tasks, not the run", async () => {
  const source = `import fs from "node:fs"; if (fs.existsSync("broken")) throw new Error("no more");
    export default (input) => { if (input === "2\\n") { fs.writeFileSync("broken", ""); process.exit(1); } return input; };`;
  const { code, verdicts } = await echoProblem()
    .write({ "mine.mjs": source })
    .run(`${limitsFor("RTE")} --solver mine.mjs`);
  expect([code, verdicts]).toEqual([1, ["AC", "RTE", "RTE"]]);
});
