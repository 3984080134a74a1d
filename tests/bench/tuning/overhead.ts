// What a search costs besides its tasks.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { range, sum } from "../../../src/core/lists.ts";
import { median } from "../../../src/stats/describe.ts";
import { DATA, run, target, timeMs } from "../measure.ts";
import { targetNamed, tuneLine } from "./targets.ts";

/** Of all the command's threads, without its solvers. */
function processorSeconds(budget: number): number {
  const [hook, file] = [join(DATA, "usage.cjs"), join(DATA, "usage.json")];
  const script = `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(file)}, JSON.stringify(process.cpuUsage())))`;
  writeFileSync(hook, script);
  const [node, ...words] = tuneLine(targetNamed("bowl"), "--budget", `${budget}`);
  run([node, "--require", hook, ...words], { discard: true });
  return sum(Object.values(JSON.parse(readFileSync(file, "utf8")))) / 1e6;
}

export function processor(): void {
  const seconds = median(range(3).map(() => processorSeconds(1000)));
  target("processor time for 1,000 tasks", seconds, "at most", 20, " s");
  for (const budget of [10_000, 100_000])
    target(`for each task of ${budget}`, processorSeconds(budget) / seconds / (budget / 1000), "at most", 1);
}

export function cores(): void {
  const bowl = targetNamed("bowl");
  const program = join(bowl.folder, "busy");
  // It spins, so the search has no idle core to think on.
  const script = `#!/bin/bash\nend=$((\${EPOCHREALTIME/./} + 100000))\nwhile ((\${EPOCHREALTIME/./} < end)); do :; done\nexec ${bowl.program} "$@"`;
  writeFileSync(program, script, { mode: 0o755 });
  const wallMs = timeMs(tuneLine({ ...bowl, program }, "--jobs", "2"));
  const rows: Record<string, string>[] = parse(readFileSync(join(DATA, "out/results.csv")), { columns: true });
  const shareOf = (column: string): number => (100 * sum(rows.map((row) => Number(row[column])))) / 2 / wallMs;
  target("two jobs have a task of 100 ms, of the whole command's time", shareOf("solve_ms"), "at least", 85, "%");
  target("and the tasks have the processor", shareOf("cpu_ms"), "at least", 85, "%");
}
