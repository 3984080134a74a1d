import { describeEnding, limitPassed, OUT_OF_MEMORY } from "../faults.ts";
import { type Command, INPUT_PLACEHOLDER, type Plan } from "../protocol.ts";
import type { Attempt, Runner } from "../runners.ts";
import { execute } from "./execute.ts";
import { scratchFile } from "./supervisor.ts";

export function programRunner(command: Command, plan: Plan): Runner {
  const takesPath = command.words.slice(1).some((word) => word.includes(INPUT_PLACEHOLDER));
  return async (input, limits): Promise<Attempt> => {
    const path = scratchFile("instance.in", input);
    const words = command.words.map((word, index) => (index === 0 ? word : word.split(INPUT_PLACEHOLDER).join(path)));
    const run = await execute({ ...command, words }, takesPath ? undefined : path, limits, plan);
    const usage = { solveMs: run.wallMs, cpuMs: run.cpuMs, peakKb: run.peakKb };
    if (run.passed) return { ...usage, answers: [], fault: limitPassed(run.passed, limits, run.stderr) };
    if (run.exitCode === 0) return { ...usage, answers: [run.readStdout()] };
    const verdict = OUT_OF_MEMORY.test(run.stderr) ? "MLE" : "RTE";
    return { ...usage, answers: [], fault: { verdict, detail: describeEnding(run) } };
  };
}
