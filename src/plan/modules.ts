import { limitsOf } from "../core/options.ts";
import type { ProblemOutline, Role } from "../engine/modules/messages.ts";
import { ModuleProcess } from "../engine/modules/module-process.ts";
import { fingerprintOf } from "./fingerprint.ts";

/** Loads a module once, in a child process, so that a broken one fails before the run starts. */
export async function inspectModule(
  path: string,
  role: Role,
  cwd: string,
): Promise<{ outline: ProblemOutline; fingerprint: string }> {
  const host = new ModuleProcess(path, role, cwd);
  try {
    const [{ outline }, fingerprint] = await Promise.all([host.load(limitsOf({})), fingerprintOf(path)]);
    return { outline, fingerprint };
  } finally {
    host.stop();
  }
}
