// Loads a module once before the run starts, which shows what it offers and leaves its translation for the run.
import { randomUUID } from "node:crypto";
import { SolvepoolError } from "../core/errors.ts";
import { limitsOf } from "../core/options.ts";
import { addressesHint } from "../core/process-limits.ts";
import type { ProblemOutline, Role } from "../engine/modules/messages.ts";
import { ModuleProcess } from "../engine/modules/module-process.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import type { ModuleSource } from "../engine/protocol.ts";
import { type Code, fingerprintOf } from "./fingerprint.ts";

export interface Inspected {
  source: ModuleSource;
  outline: ProblemOutline;
  fingerprint: string;
  code: Code;
}

export async function inspectModule(path: string, role: Role, cwd: string): Promise<Inspected> {
  const code: Code = {};
  // First, so that an edit from now on is noticed.
  const fingerprint = await fingerprintOf(path, code);
  const source = { path, translations: scratchPath(randomUUID()) };
  const host = new ModuleProcess(source, role, cwd);
  const outline = await host.load(limitsOf({})).finally(() => host.stop());
  if ("detail" in outline) throw new SolvepoolError(outline.detail + addressesHint());
  return { source, outline, fingerprint, code };
}
