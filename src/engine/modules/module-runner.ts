import { limitPassed } from "../faults.ts";
import type { SolverSpec } from "../protocol.ts";
import type { Attempt, Runner } from "../runners.ts";
import { ModuleProcess } from "./module-process.ts";

export function moduleRunner({ path, member }: SolverSpec & { kind: "module" }, cwd: string): Runner {
  const host = new ModuleProcess(path, member === undefined ? "solver" : "problem", cwd);
  return async (input, limits, calls): Promise<Attempt> => {
    const response = await host.call("solve", { member, calls, outputBytes: limits.outputBytes }, [input], limits);
    if ("fault" in response) return { answers: [], fault: response.fault };
    const { solveMs, tooLong } = response.reply;
    return { answers: response.blobs, solveMs, fault: tooLong ? limitPassed("OLE", limits) : undefined };
  };
}
