// Loads a user's module once before the run starts, to learn what it exports and to leave its translation for the run.

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { BuildError } from "../core/errors.ts";
import { addressSpaceHint } from "../core/machine.ts";
import { resolveLimits } from "../core/options.ts";
import type { ModuleRole, ProblemOutline } from "../engine/modules/messages.ts";
import { ModuleProcess } from "../engine/modules/module-process.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";
import type { Fingerprinted, ModuleSource } from "../engine/protocol.ts";
import { newTrace } from "./compile.ts";
import type { Trace } from "./observer.ts";
import { fileFingerprint, type ReadSet } from "./read-set.ts";
import { onRelease } from "./resources.ts";

interface Inspected {
  module: ModuleSource;
  outline: ProblemOutline;
  identity: Fingerprinted;
  reads: ReadSet;
}

/** Where a module is loaded. `env` has the variables that differ from this process's. */
type Place = { cwd: string; env?: Record<string, string> };

async function load(
  path: string,
  role: ModuleRole,
  { cwd, env }: Place,
  trace: Trace,
): Promise<Pick<Inspected, "module" | "outline">> {
  const module = { path, translations: scratchPath(randomUUID()) };
  onRelease(() => rmSync(module.translations, { recursive: true, force: true }));
  const host = new ModuleProcess({ ...module, env }, role, { cwd, observer: trace.observer });
  const outline = await host.load(resolveLimits({})).finally(() => host.stop());
  trace.add(host.reads);
  if ("detail" in outline) throw new BuildError(outline.detail + addressSpaceHint());
  return { module, outline };
}

export async function inspectModule(path: string, role: ModuleRole, place: Place): Promise<Inspected> {
  const trace = await newTrace();
  const [loaded, reads] = await trace.record([path], () => load(path, role, place, trace));
  return {
    ...loaded,
    identity: { fingerprint: fileFingerprint(path), source: path, asked: [path], toolVersion: process.version },
    reads,
  };
}
