// Plans `--measure instructions`: finds valgrind, and refuses what cannot be counted.

import { arch } from "node:os";
import { computeChecksum } from "../core/digest.ts";
import { SolvepoolError } from "../core/errors.ts";
import { readTextOrEmpty } from "../core/files.ts";
import { thisMachine } from "../core/machine.ts";
import type { Request } from "../core/options.ts";
import { INSTRUCTIONS } from "../core/result.ts";
import { compact } from "../core/words.ts";
import { type InstructionCounter, metricsNamedIn, type Plan, type SolverSpec } from "../engine/protocol.ts";
import { buildHelper } from "./compile.ts";
import { findProgram } from "./programs.ts";

/** Call this before anything is built, so that a missing valgrind shows at once. */
export async function findCounter({ cwd }: Request): Promise<InstructionCounter> {
  if (process.platform !== "linux")
    throw new SolvepoolError("--measure instructions needs valgrind on Linux; use --measure time");
  const valgrind = findProgram("valgrind", cwd);
  if (valgrind === undefined)
    throw new SolvepoolError(
      "--measure instructions needs valgrind, which is not on the PATH; install it, as with apt-get install valgrind, or use --measure time",
    );
  const { target: slowClock, lacking } = await buildHelper("slow-clock", ["-shared", "-fPIC"]);
  if (slowClock === undefined)
    throw new SolvepoolError(`--measure instructions ${lacking}; install gcc, or use --measure time`);
  // A virtual machine may give one model's name to several generations, which their features tell apart.
  const features = /^(flags|Features)\s*:.*/m.exec(readTextOrEmpty("/proc/cpuinfo"))?.[0] ?? "";
  const checksum = computeChecksum(Buffer.from(features)).toString(16);
  return { valgrind, slowClock, processor: `${thisMachine().cpu} (${arch()}, features ${checksum})` };
}

export function requireCountable(
  plan: Plan,
  solvers: SolverSpec[],
  { minimize, maximize }: Request,
  isSearch = false,
): void {
  const [cause] = compact(
    isSearch &&
      (minimize ?? maximize) !== undefined &&
      `a search has one objective, and this one has ${minimize ?? maximize}`,
    [...metricsNamedIn([plan, ...solvers]), ...(plan.params ?? [])].some(
      (name) => name.toLowerCase() === INSTRUCTIONS,
    ) && `it gives the column ${INSTRUCTIONS}, so a metric or a parameter needs another name`,
    solvers.some((spec) => spec.kind === "program" && spec.settings?.graceMs) &&
      "a solver under --grace works until it is stopped, so its count says nothing; use --measure time",
  );
  if (cause) throw new SolvepoolError(`--measure instructions cannot be used: ${cause}`);
}
