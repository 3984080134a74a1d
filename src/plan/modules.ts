import { SolvepoolError } from "../core/errors.ts";
import { limitsOf } from "../core/options.ts";
import type { ProblemOutline, Role } from "../engine/modules/messages.ts";
import { ModuleProcess } from "../engine/modules/module-process.ts";
import { type Code, fingerprintOf } from "./fingerprint.ts";

/** Loads a module once, in a child process, so that a broken one fails before the run starts. */
export async function inspectModule(
  path: string,
  role: Role,
  cwd: string,
): Promise<{ outline: ProblemOutline; fingerprint: string; code: Code }> {
  const host = new ModuleProcess(path, role, cwd);
  const code: Code = {};
  try {
    const [outline, fingerprint] = await Promise.all([host.load(limitsOf({})), fingerprintOf(path, code)]);
    if ("detail" in outline) throw new SolvepoolError(outline.detail);
    return { outline, fingerprint, code };
  } finally {
    host.stop();
  }
}
