// usage: npm run bench:changes [-- gate | edge | scores | commits | copies | history | past | breakdown | watch]...
// How far the answers to "did my change help?" can be trusted, and how long they take. Every figure is from the command.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { range } from "../../src/core/lists.ts";
import { median } from "../../src/stats/describe.ts";
import { commitAll, gitIn } from "../support/git.ts";
import { DATA, freshOut, requirePackages, solvepool, target } from "./measure.ts";

const SOURCES = {
  "sort.ts": (work: number) => `export default (n: string): string => {
  let kept: number[] = [];
  for (let round = 0; round < ${work}; round++) {
    kept = [];
    for (let step = 0, x = 0; step < +n * 20; step++) if ((x = (31 * x + step) % 1000003) % 16 === 0) kept.push(x);
    kept.sort((a, b) => a - b);
  }
  return kept.length > 0 ? n : "";
};`,
  "loop.c": (work: number) => `#include <stdio.h>
int main() { long n; volatile long x = 0; scanf("%ld", &n);
  for (long step = 0; step < n * ${work} * 400; step++) x = (31 * x + step) % 1000003; printf("%ld", n); }`,
};

const NOISY_COST = `#include <stdio.h>
#include <sys/random.h>
int main() { long n; unsigned short noise; scanf("%ld", &n); getrandom(&noise, 2, 0);
  printf("%ld", n); fprintf(stderr, "cost = %f", n * (0.95 + noise / 655350.0)); }`;

function project(name: string, instances = 6) {
  const root = join(DATA, freshOut(`changes-${name}`));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (const at of range(instances))
    for (const kind of ["in", "ans"]) write(`tests/${at}.${kind}`, `${100 * (at + 1)}\n`);
  write(".gitignore", "reports\n");
  gitIn(root, "init", "--quiet");
  const command = (words: string) => {
    const [program, ...operands] = solvepool(...words.split(" "));
    return spawnSync(program, operands, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 30 });
  };
  return { root, write, command };
}

const ROUNDS = Number(process.env.ROUNDS ?? 20);

/** How often the command ends with 0, 1 and 2. */
function exitCodes(what: string, rounds: number, command: () => { status: number | null }): number[] {
  const began = performance.now();
  const codes = range(rounds).map(() => command().status);
  const counts = [0, 1, 2].map((code) => codes.filter((own) => own === code).length);
  const seconds = ((performance.now() - began) / 1000 / rounds).toFixed(1);
  console.log(`${what}: exit codes 0, 1 and 2 in ${counts.join(", ")} of ${rounds}, after ${seconds} s on average`);
  return counts;
}

/** Equal code is just at a threshold of 0%, where the gate is most likely to err in either direction. */
function edge() {
  for (const [file, sourceFor] of Object.entries(SOURCES)) {
    const { root, write, command } = project("edge");
    write(file, sourceFor(10));
    commitAll(root, "first");
    const words = `bench tests --problem generic --solver ${file} --against HEAD --fail-slower 0% --time 4s`;
    const [passes, fails] = exitCodes(`${file} at the threshold`, 2 * ROUNDS, () => command(words));
    target("it passes, or else fails", (100 * Math.max(passes, fails)) / (2 * ROUNDS), "at most", 2.5, "%");
  }
}

/** A cost that is random by 5%, as it is and just past the threshold. */
function scores() {
  const { root, write, command } = project("scores");
  const solver = (factor: number) =>
    `export default (n) => ({ answer: n, metrics: { cost: ${factor} * n * (0.95 + 0.1 * Math.random()) } });`;
  write("s.mjs", solver(1));
  commitAll(root, "first");
  const words =
    "run tests --problem generic --solver s.mjs --metric cost --minimize cost --against HEAD --fail-worse 1%";
  for (const factor of [1, 1.012]) {
    write("s.mjs", solver(factor));
    const [passes, fails] = exitCodes(`${factor}× the cost`, 10 * ROUNDS, () => command(`${words} --jobs 1`));
    const [what, count] = factor === 1 ? ["equal code fails", fails] : ["worse code passes", passes];
    target(what, (10 * count) / ROUNDS, "at most", 2.5, "%");
  }
}

/** With one busy loop beside it. `TIME` gives the benchmarks another budget than the default. */
function gate() {
  const loop = spawn("sh", ["-c", "while :; do :; done"], { stdio: "ignore" });
  try {
    for (const [file, sourceFor] of Object.entries(SOURCES)) {
      const { root, write, command } = project("gate");
      write(file, sourceFor(10));
      commitAll(root, "first");
      for (const [work, rounds] of [
        [10, ROUNDS],
        [13, ROUNDS / 4],
      ]) {
        write(file, sourceFor(work));
        const words = `bench tests --problem generic --solver ${file} --against HEAD --fail-slower 10% --time ${process.env.TIME ?? "20s"}`;
        const counts = exitCodes(`${file} with ${work / 10}× the work`, rounds, () => command(words));
        if (work === 10) target("equal code passes", (100 * counts[0]) / rounds, "at least", 95, "%");
        else target("30% slower code passes", counts[0], "at most", 0, " times");
      }
    }
  } finally {
    loop.kill();
  }
}

/** Each round has the slowdown at another place. */
function commits() {
  for (const [file, sourceFor] of Object.entries(SOURCES)) {
    const outcomes = range(ROUNDS / 2).map((round) => {
      const { root, write, command } = project("commits");
      const slow = [17, 1, 30, 9, 24][round % 5];
      const hashes = range(31).map((at) => {
        write(file, `${sourceFor(at < slow ? 10 : 13)}\n// ${at}\n`);
        return commitAll(root, `Commit ${at}`);
      });
      const report = JSON.parse(
        command(`bench tests --problem generic --solver ${file} --commits ${hashes[0]}..HEAD --json`).stdout,
      );
      const named = report.commits
        .filter(({ changed }) => changed.length > 0)
        .map(({ shortHash }) => hashes.indexOf(shortHash));
      console.log(
        `${file}: slowed at ${slow}, named ${named}; ${report.epochs} epochs in ${Math.round(report.wallMs / 1000)} s`,
      );
      return { isFound: named.includes(slow), isAlone: named.every((at) => at === slow) };
    });
    const share = (key: string) => (100 * outcomes.filter((outcome) => outcome[key]).length) / outcomes.length;
    target("the slow commit is named", share("isFound"), "at least", 100, "%");
    target("no other is", share("isAlone"), "at least", 90, "%");
  }
}

const cppPart = (name: string, value: number) =>
  `#include <algorithm>\n#include <vector>\nint ${name}() { return ${value}; }\n`;
const ECHO_CPP = "#include <iostream>\nint main() { long n; std::cin >> n; std::cout << n; }\n";
const PARTS_OF_MAKE = range(6).map((at) => `part${at}`);

/** For each: the solver's flags, the files, and the one that is edited. */
const EVERYDAY: Record<string, [string, Record<string, string>, string]> = {
  "TS with 300 packages and a workspace": [
    "--solver solve.ts",
    {
      ...Object.fromEntries(range(300).map((at) => [`node_modules/p${at}/index.js`, "exports.text = '';"])),
      "solve.ts": 'import { text } from "p7"; import { same } from "core"; export default (n) => same(n) + text;',
      ...{ "core/index.ts": "export const same = (n: string) => n;", "package-lock.json": "{}" },
    },
    "core/index.ts",
  ],
  "one C++ file": ["--solver solve.cpp", { "solve.cpp": ECHO_CPP }, "solve.cpp"],
  "make, with 7 C++ files": [
    "--build make --cmd ./solver",
    {
      ...Object.fromEntries(PARTS_OF_MAKE.map((name, at) => [`${name}.cpp`, cppPart(name, at)])),
      ...{ "main.cpp": ECHO_CPP, ".gitignore": "reports\n*.o\nsolver\n" },
      Makefile: `solver: main.o ${PARTS_OF_MAKE.join(".o ")}.o\n\tg++ $^ -o $@\n`,
    },
    "part3.cpp",
  ],
};

/** A whole `run --against HEAD`, the first time and after an edit. `OTHER` is the cli.cjs of a release to set it against. */
function copies() {
  const [node, own] = solvepool();
  for (const [what, [flags, files, edited]] of Object.entries(EVERYDAY)) {
    const rounds = range(ROUNDS / 2).map(() =>
      [own, process.env.OTHER ?? own].map((cli) => {
        const { root, write } = project("copies");
        write(".gitignore", "reports\nnode_modules\n");
        for (const [path, text] of Object.entries(files)) write(path, text);
        if ("core/index.ts" in files) symlinkSync("../core", join(root, "node_modules/core"));
        commitAll(root, "first");
        return range(2).map((edit) => {
          write(edited, `${files[edited]}// ${edit}\n`);
          const began = performance.now();
          execFileSync(node, [cli, ...`run tests --problem generic --against HEAD ${flags}`.split(" ")], { cwd: root });
          return performance.now() - began;
        });
      }),
    );
    for (const [at, when] of ["the first time", "after an edit"].entries()) {
      const [ms, ratio] = [median(rounds.map(([a]) => a[at])), median(rounds.map(([a, b]) => a[at] / b[at]))];
      console.log(`${what}, ${when}: ${Math.round(ms)} ms, ${ratio.toFixed(2)}× the other's time`);
    }
  }
}

/** Copies of one run of a program, each of whose results has a metric, a digest, a time and a size. */
function history() {
  const { root, command } = project("history", 1000);
  command("run tests --problem generic --cmd cat --metric cost=(\\d+) --minimize cost --no-answers --out first");
  for (const at of range(1000)) cpSync(join(root, "first/journal.ndjson"), join(root, `reports/${at}/journal.ndjson`));
  const times = range(3).map(() => {
    const began = performance.now();
    const { stdout } = command("history reports --out progress");
    if (!stdout.includes("1,000 runs on 1,000 instances.")) throw new Error(stdout);
    return (performance.now() - began) / 1000;
  });
  target("history of 1,000 runs of 1,000 tasks", median(times), "at most", 10, " s");
}

/** A project's run beside 1,000 earlier runs, against the same run beside one. Every earlier run is a copy of the first. */
function past() {
  const [alone, crowded] = ["alone", "crowded"].map((name) => project(`past-${name}`, 1000));
  for (const { command } of [alone, crowded]) {
    command("init tests --problem generic --cmd cat --metric cost=(\\d+) --minimize cost --no-answers");
    command("run --out reports/0");
  }
  const journal = (run: number) => join(crowded.root, `reports/${run}/journal.ndjson`);
  for (const at of range(999)) cpSync(journal(0), journal(at + 1));
  const seconds = ({ root, command }: typeof alone, runs: number) => {
    const began = performance.now();
    const { stdout } = command("run --json --out reports/now");
    const took = (performance.now() - began) / 1000;
    if (JSON.parse(stdout).past.runs !== runs) throw new Error(stdout);
    rmSync(join(root, "reports/now"), { recursive: true });
    return took;
  };
  console.log(`the first run to see them: ${seconds(crowded, 1000).toFixed(1)} s`);
  const extra = range(11).map(() => seconds(crowded, 1000) - seconds(alone, 1));
  target("a run's time for 1,000 earlier runs of 1,000 instances", median(extra), "at most", 0.5, " s");
}

/** Equal code whose cost is random by 5% each way, run again and again with ten ranges. */
function breakdown() {
  const { write, command } = project("breakdown", 100);
  write("noisy.c", NOISY_COST);
  command("init tests --solver noisy.c --metric cost --minimize cost --feature N --by N:10");
  const runs = range(10 * ROUNDS + 1).map(() => JSON.parse(command("run --json").stdout).breakdown);
  const named = runs.slice(1).filter((rows) => rows.some(({ conclusion }) => /better|worse/.test(conclusion)));
  if (runs.at(-1).some(({ ciLow }) => ciLow === null)) throw new Error("a range has no interval");
  console.log(`a range is named in ${named.length} of ${runs.length - 1} runs`);
  target("the share of runs of equal code that name a range", named.length / (runs.length - 1), "at most", 0.1, "");
}

/** From a save by renaming to the first line with a verdict. */
async function watch() {
  const { root, write } = project("watch");
  write("sort.ts", SOURCES["sort.ts"](10));
  write("solve.ts", 'export { default } from "./sort";');
  const [program, ...words] = solvepool(..."run tests --problem generic --solver solve.ts --watch".split(" "));
  const child = spawn(program, words, { cwd: root });
  const until = async (pattern: RegExp) => {
    while (!pattern.test(`${(await once(child.stdout, "data"))[0]}`));
  };
  const times = [];
  for (const save of range(ROUNDS)) {
    await until(/Watching/);
    await sleep(300 + 7 * save);
    write("sort.ts~", `${SOURCES["sort.ts"](10)}\n// ${save}`);
    const began = performance.now();
    renameSync(join(root, "sort.ts~"), join(root, "sort.ts"));
    await until(/^AC /m);
    times.push(performance.now() - began);
  }
  child.kill();
  console.log(`median ${Math.round(median(times))} ms`);
  target("the slowest first result after a save", Math.max(...times), "at most", 500, " ms");
}

requirePackages({ gcc: "command -v gcc", git: "command -v git" });
const PARTS = { gate, edge, scores, commits, copies, history, past, breakdown, watch };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
