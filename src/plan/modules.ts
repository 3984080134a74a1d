// Loads a module once before the run starts, which shows what it offers and leaves its translation for the run.

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { BuildError } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { limitsOf } from "../core/options.ts";
import { addressesHint } from "../core/process-limits.ts";
import type { ProblemOutline, Role } from "../engine/modules/messages.ts";
import { ModuleProcess } from "../engine/modules/module-process.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import type { ModuleSource } from "../engine/protocol.ts";
import { type Code, fingerprintOf } from "./fingerprint.ts";
import { onRelease } from "./holdings.ts";

interface Inspected {
  source: ModuleSource;
  outline: ProblemOutline;
  fingerprint: string;
  code: Code;
}

export async function inspectModule(path: string, role: Role, cwd: string, tries = 3): Promise<Inspected> {
  const code: Code = {};
  const source = { path, translations: scratchPath(randomUUID()) };
  onRelease(() => rmSync(source.translations, { recursive: true, force: true }));
  const [host, began] = [new ModuleProcess(source, role, cwd), Date.now()];
  const loading = host.load(limitsOf({}));
  const [fingerprint, outline] = await Promise.all([fingerprintOf(path, code), loading]).finally(() => host.stop());
  // The two may have read different versions.
  if (tries > 1 && Object.keys(code).some((file) => (statOf(file)?.ctimeMs ?? 0) > began))
    return inspectModule(path, role, cwd, tries - 1);
  if ("detail" in outline) throw new BuildError(outline.detail + addressesHint());
  return { source, outline, fingerprint, code };
}
