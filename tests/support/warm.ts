// Starting Node and loading packages is most of what a small command costs, so the tests keep processes for it warm.
// Threads, solvers and checkers still start afresh.
import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { CLI, ROOT } from "./paths.ts";
import type { Started } from "./sandbox.ts";

const END_MARK = "<the command ended with ";

const idle: ChildProcess[] = [];

/** `child` serves other commands after this one is done. */
export function startWarm(words: string[], cwd: string, env: NodeJS.ProcessEnv): Started {
  const child =
    idle.pop() ??
    fork(join(ROOT, "tests/support/warm-host.cjs"), [CLI, END_MARK], {
      execArgv: [],
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
  const output = { stdout: "", stderr: "" };
  const done: Started["done"] = new Promise((resolve) => {
    const ending = new RegExp(`${END_MARK}(\\d+)\n$`);
    let ended = 0;
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
        const end = ending.exec(output[name]);
        if (!end) return;
        output[name] = output[name].slice(0, end.index);
        child[name].removeAllListeners("data");
        if (++ended < 2) return;
        idle.push(child.removeAllListeners("close"));
        resolve({ code: Number(end[1]), ...output });
      });
    }
    // The command may also end its process.
    child.once("close", (code) => resolve({ code, ...output }));
  });
  child.send({ words, cwd, env });
  return { child, output, done };
}
