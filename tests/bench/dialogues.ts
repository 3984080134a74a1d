// Interactive tasks, against the same two programs joined by plain pipes.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/core/lists.ts";
import { DATA, freshOut, interleaved, peer, show, solvepool, target, timeMs, underXargs } from "./measure.ts";

/** The interactor and the solver are `$0`, and the instance is `$1`. */
const PIPES =
  '{ "$0" "$1" < "$1.pipe"; echo $? > "$1.exit"; } | "$0" > "$1.pipe"; read code < "$1.exit"; [ $code = 42 ]';

function compare(tasks: number, exchanges: number): number {
  const program = peer("dialogue_peer");
  const folder = freshOut(`dialogues-${tasks}x${exchanges}`);
  mkdirSync(join(DATA, folder));
  const files = range(tasks).map((task) => `${folder}/${task}.in`);
  for (const file of files) writeFileSync(join(DATA, file), `${exchanges}\n`);
  writeFileSync(join(DATA, `${folder}.list`), files.join("\n"));
  timeMs(["mkfifo", ...files.map((file) => `${file}.pipe`)]);
  const flags = ["--cmd", program, "--interactor", `kattis:${program}`, "--no-answers", "--out"];
  const ms = interleaved({
    solvepool: () => timeMs(solvepool("run", `@${folder}.list`, ...flags, freshOut())),
    pipes: () => underXargs(folder, "-n", "1", "sh", "-c", PIPES, program),
  });
  console.log(`${tasks} × ${exchanges} exchanges`);
  show(ms);
  return ms.solvepool / ms.pipes;
}

export function dialogues(): void {
  target("a dialogue of 100,000 exchanges, against plain pipes", compare(1, 100_000), "at most", 1.5);
  target("eight of them on all cores, against plain pipes", compare(8, 100_000), "at most", 1.5);
  console.log(`short dialogues, which are recorded, against plain pipes: ${compare(1000, 20).toFixed(2)}×`);
}
