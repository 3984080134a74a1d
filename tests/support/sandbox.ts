// A temporary folder in which the built command runs.

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, onTestFinished, type TestContext } from "vitest";
import { sum } from "../../src/core/lists.ts";
import { ROW_BYTES } from "../../src/core/result-columns.ts";
import { commitAll, gitIn } from "./git.ts";
import { CLI, SAMPLES } from "./paths.ts";
import { startWarm } from "./warm.ts";

export const SYSTEM_PYTHON = "/usr/bin/python3";

export type Row = Record<string, string>;

export function locate(program: string): string | undefined {
  return spawnSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).stdout?.trim() || undefined;
}

/** Skips the test on a user's machine, and fails it in CI, when a program is missing. */
export function needs(context: TestContext, ...programs: string[]): void {
  const missing = programs.filter((program) => !locate(program));
  if (missing.length > 0 && process.env.CI) throw new Error(`CI must have ${missing.join(", ")}`);
  if (missing.length > 0) context.skip(`needs ${missing.join(", ")}`);
}

/** For a module of the system's Python. */
export function needsPython(context: TestContext, module: string): void {
  if (spawnSync(SYSTEM_PYTHON, ["-c", `import ${module}`]).status !== 0) needs(context, `python3-${module}`);
}

export async function until(what: string, condition: () => unknown, limitMs = 60_000): Promise<void> {
  for (const deadline = Date.now() + limitMs; !(await condition()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
  }
}

/** The living processes whose command line holds the text. */
export function processesWith(text: string): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });
}

/** Joins each sentence that the terminal has broken into lines. */
export const unwrapped = (text: string): string => text.replace(/\n {2}(?=\S)/g, " ");

/** Files for "print the input" in the folder d. */
export function echoTests(count: number): Record<string, string> {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  return Object.fromEntries(
    numbers.flatMap((n) => ["in", "ans"].map((extension) => [`d/${n}.${extension}`, `${n}\n`])),
  );
}

/** Environments for the two ways in which programs are run. */
export const RUNNERS: [name: string, env: Record<string, string>][] = [
  ["the launcher", {}],
  ["no C compiler", { CC: "no-such-compiler" }],
];

export interface Started {
  child: ChildProcess;
  output: { stdout: string; stderr: string };
  done: Promise<{ code: number | null; stdout: string; stderr: string }>;
}

interface StartOptions {
  input?: string | Uint8Array;
  cwd?: string;
  env?: Record<string, string>;
}

let jobFlags: string[] = [];

/** For a file whose tests are not about threads. Starting a second one is a quarter of a small run. */
export function runWithOneJob(): void {
  beforeAll(() => {
    jobFlags = ["--jobs", "1"];
  });
  afterAll(() => {
    jobFlags = [];
  });
}

/** A string is split at its spaces. */
type Words = string | string[];

function commandLineOf(words: Words): string[] {
  const [command, ...others] = typeof words === "string" ? words.split(" ") : words;
  return [command, ...(command === "run" && !others.includes("--jobs") ? jobFlags : []), ...others];
}

const environmentWith = (env: StartOptions["env"]) => ({
  ...process.env,
  XDG_CACHE_HOME: join(tmpdir(), `solvepool-test-cache-${process.getuid?.()}`),
  ...env,
});

export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "solvepool-test-")));
  private readonly running = new Set<Started>();
  private runs = 0;

  constructor(files: Record<string, string | Uint8Array> = {}) {
    onTestFinished(async () => {
      for (const { child } of this.running) child.kill("SIGKILL");
      await Promise.all([...this.running].map(({ done }) => done));
      rmSync(this.root, { recursive: true, force: true });
    });
    this.write(files);
  }

  path(inner: string): string {
    return join(this.root, inner);
  }

  write(files: Record<string, string | Uint8Array>, mode = 0o644): this {
    for (const [inner, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(inner)), { recursive: true });
      writeFileSync(this.path(inner), content, { mode });
    }
    return this;
  }

  withSamples(): this {
    cpSync(SAMPLES, this.path("samples"), { recursive: true });
    return this;
  }

  git(...words: string[]): string {
    return gitIn(this.root, ...words);
  }

  /** Writes the files and commits all. Returns the short hash. */
  commit(files: Record<string, string> = {}, subject = "Change"): string {
    if (!this.has(".git"))
      this.write({ ".gitignore": "out*\nreports\nnode_modules\n" }).git("init", "--quiet", "-b", "main");
    return commitAll(this.write(files).root, subject);
  }

  /** The command with `--json`: what it prints, and its exit code. */
  async json(words: Words, options?: StartOptions) {
    const { code, stdout, stderr } = await this.cli(
      [...(typeof words === "string" ? words.split(" ") : words), "--json"],
      options,
    );
    return { code, stderr, ...(stdout && JSON.parse(stdout)) };
  }

  has(inner: string): boolean {
    return existsSync(this.path(inner));
  }

  read(inner: string): string {
    return readFileSync(this.path(inner), "utf8");
  }

  csv(inner: string): Row[] {
    return parse(this.read(inner), { columns: true });
  }

  /** How many results the journal holds so far. */
  journalled(out: string): number {
    const lines = this.has(`${out}/journal.ndjson`) ? this.read(`${out}/journal.ndjson`) : "";
    return sum(
      [...lines.matchAll(/"cells":"(.*?)".*\n/g)].map(([, cells]) => Buffer.byteLength(cells, "base64") / ROW_BYTES),
    );
  }

  spawn([program, ...words]: string[], { input = "", cwd = ".", env }: StartOptions = {}): Started {
    const child = spawn(program, words, { cwd: this.path(cwd), env: environmentWith(env) });
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    child.stdin.on("error", () => {}).end(input);
    return this.watch({ child, output, done: once(child, "close").then(([code]) => ({ code, ...output })) });
  }

  private watch(started: Started): Started {
    this.running.add(started);
    return { ...started, done: started.done.finally(() => this.running.delete(started)) };
  }

  /** The script can call the command `solvepool`. */
  shell(script: string) {
    return this.spawn(["sh", "-c", `solvepool() { "${process.execPath}" "${CLI}" "$@"; }; ${script}`]).done;
  }

  /** The command, in a process of its own, as a test of signals needs, or one of what the end of a process clears. */
  start(words: Words, options?: StartOptions): Started {
    return this.spawn([process.execPath, CLI, ...commandLineOf(words)], options);
  }

  /**
   * The command, in a warm process unless it needs a new one: for input, for Node's settings, or to end it. Where a
   * report breaks its sentences depends on times and paths, so `stdout` has them whole. `start` gives the very lines.
   */
  async cli(words: Words, options: StartOptions = {}): Started["done"] {
    const { input, cwd = ".", env = {} } = options;
    const line = commandLineOf(words);
    const isFresh =
      input !== undefined || Object.keys(env).some((name) => name.startsWith("NODE_")) || line[0] === "worker";
    const started = isFresh
      ? this.start(words, options)
      : this.watch(startWarm(line, this.path(cwd), environmentWith(env)));
    const done = await started.done;
    const isReport =
      ["run", "bench", "tune", "report", "compare", "history"].includes(line[0]) &&
      !line.some((word) => word === "--json" || word === "--help");
    return isReport ? { ...done, stdout: unwrapped(done.stdout) } : done;
  }

  /** `run` into a fresh folder, with the rows of results.csv. */
  run(words: string, ...more: string[]) {
    return this.runWith({}, words, ...more);
  }

  async runWith(env: Record<string, string>, words: string, ...more: string[]) {
    const out = `out${++this.runs}`;
    const done = await this.cli(["run", ...words.split(" "), ...more, "--out", out], { env });
    const rows = this.has(`${out}/results.csv`) ? this.csv(`${out}/results.csv`) : [];
    return { ...done, out, rows, verdicts: rows.map((row) => row.verdict) };
  }
}
