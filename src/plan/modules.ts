// Finds the way in which a module loads, before the run starts.

import { readFileSync, realpathSync } from "node:fs";
import { SolvepoolError } from "../core/errors.ts";
import { limitsOf } from "../core/options.ts";
import { addressesHint } from "../core/process-limits.ts";
import type { Failure } from "../engine/failures.ts";
import type { ProblemOutline, Role } from "../engine/modules/messages.ts";
import { ModuleProcess } from "../engine/modules/module-process.ts";
import type { ModuleSource } from "../engine/protocol.ts";
import { type Code, fingerprintOf } from "./fingerprint.ts";
import { MODULE_EXTENSION } from "./sources.ts";
import { transpile } from "./transpile.ts";

export interface Inspected {
  source: ModuleSource;
  outline: ProblemOutline;
  fingerprint: string;
  code: Code;
}

function importsOwnPackage(path: string): boolean {
  return MODULE_EXTENSION.test(path) && /["']solvepool["']/.test(readFileSync(path, "utf8"));
}

/** The quickest first. */
async function* waysToLoad(asWritten: ModuleSource): AsyncGenerator<ModuleSource> {
  const { path } = asWritten;
  const isJavaScript = /\.[cm]?js$/.test(path);
  if (isJavaScript) yield asWritten;
  const transpiled = await transpile(realpathSync(path));
  if (transpiled?.isPlain) yield { path, transpiled: transpiled.file };
  if (!isJavaScript) yield asWritten;
  if (transpiled && !transpiled.isPlain) yield { path, transpiled: transpiled.file };
}

export async function inspectModule(path: string, role: Role, cwd: string): Promise<Inspected> {
  const code: Code = {};
  const fingerprint = await fingerprintOf(path, code);
  const asWritten = { path, importsOwnPackage: Object.keys(code).some(importsOwnPackage) };
  const failures: Failure[] = [];
  for await (const source of waysToLoad(asWritten)) {
    const host = new ModuleProcess(source, role, cwd);
    const outline = await host.load(limitsOf({})).finally(() => host.stop());
    if (!("detail" in outline)) return { source, outline, fingerprint, code };
    if (source.transpiled) failures.push(outline);
    else failures.unshift(outline);
    if (outline.kind === "time") break;
  }
  // tsx's message speaks of the user's own files, but is no help where tsx took them for CommonJS.
  const ownFault = failures.find(({ detail }) => !/top-level await/i.test(detail)) ?? failures[0];
  throw new SolvepoolError(ownFault.detail + addressesHint());
}
