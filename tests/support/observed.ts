// Projects whose solvers rest on other files, for runs that are observed and for those that cannot be.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { CLI, ROOT } from "./paths.ts";
import { Sandbox } from "./sandbox.ts";

/** The project is in `p`. Each instance holds its number, and its answer is twice that. */
export function doublingProject(files: Record<string, string>, instances = 2): Sandbox {
  const box = new Sandbox();
  for (let n = 1; n <= instances; n++) box.write({ [`p/d/${n}.in`]: `${n}\n`, [`p/d/${n}.ans`]: `${2 * n}\n` });
  for (const [name, text] of Object.entries(files))
    box.write({ [join("p", name)]: text }, text.startsWith("#!") ? 0o755 : 0o644);
  return box;
}

export const SHARES_SCRATCH = "cat > scratch.tmp; sleep 0.1; echo $((2 * $(cat scratch.tmp)))";

/** Python whose repeating timer makes the observer give up. It doubles its input through a scratch file. */
export const HIDES_SCRATCH = `import signal, time
signal.signal(signal.SIGALRM, lambda *_: None); signal.setitimer(signal.ITIMER_REAL, 60, 60)
open("scratch", "w").write(input()); time.sleep(0.2); print(2 * int(open("scratch").read()))`;

export const printed = async ({ done }) => JSON.parse((await done).stdout);

/** The command, under a filter that refuses it the observer. */
export function unobservable(box: Sandbox) {
  execFileSync("gcc", [`${ROOT}/tests/fixtures/unobservable.c`, "-o", box.path("unobservable")]);
  return (words: string[], options = {}) =>
    box.spawn([box.path("unobservable"), process.execPath, CLI, ...words], { cwd: "p", ...options });
}

/** For a script that has its instance in `n`. It waits there while `editing` takes its turn. */
export const PAUSE = 'echo $n >> ../calls; go=../go$(wc -l < ../calls); until [ -e "$go" ]; do sleep 0.01; done';

/** Until the run has ended. Each edit is made in its order, during the next task of that instance. */
export async function editing(box: Sandbox, running, edits: [instance: number, files: Record<string, string>][]) {
  const left = [...edits];
  let seen = 0;
  const timer = setInterval(() => {
    const calls = box.has("calls") ? box.read("calls").split("\n").slice(0, -1) : [];
    for (; seen < calls.length; seen++) {
      if (left[0]?.[0] === Number(calls[seen])) box.write(left.shift()[1]);
      box.write({ [`go${seen + 1}`]: "" });
    }
  }, 5);
  const { stdout } = await running.done.finally(() => clearInterval(timer));
  return { ...JSON.parse(stdout), editsLeft: left.length };
}
