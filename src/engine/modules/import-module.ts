// Imports a user's JavaScript or TypeScript, whatever kind of project it is in.

import Module, { createRequire, register } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { attempt, codeOf, messageOf } from "../../core/errors.ts";
import { nearest } from "../../core/files.ts";
import { packageFile } from "../package-files.ts";
import type { ModuleSource } from "../protocol.ts";

type Exports = Record<string, unknown>;

async function importThroughTsx(
  path: string,
  tsconfig = nearest("tsconfig.json", dirname(path)) ?? (false as const),
): Promise<Exports> {
  // The variable is how tsx's CommonJS half learns of it.
  if (tsconfig) process.env.TSX_TSCONFIG_PATH = tsconfig;
  else delete process.env.TSX_TSCONFIG_PATH;
  const { tsImport } = await import("tsx/esm/api");
  try {
    return await tsImport(pathToFileURL(path).href, { parentURL: import.meta.url, tsconfig });
  } catch (error) {
    // It extends a package that is not installed.
    if (tsconfig && /^File '.*' not found/.test(messageOf(error))) return importThroughTsx(path, false);
    // `tsImport` cannot follow a `require` of TypeScript.
    if (codeOf(error) !== "ENOENT" || !messageOf(error).includes("namespace=")) throw error;
    return { default: (await import("tsx/cjs/api")).require(path, import.meta.url) };
  }
}

/** A project that has not installed solvepool, as with a global install, gets this copy for its imports. */
export function lentPackage(folder: string): string | undefined {
  const installed = attempt(() => createRequire(join(folder, "any.js")).resolve("solvepool"));
  return installed ? undefined : packageFile("dist/index.js");
}

function lend(library: string): void {
  const url = JSON.stringify(pathToFileURL(library).href);
  const hook = `export const resolve = (name, context, next) => next(name === "solvepool" ? ${url} : name, context);`;
  register(`data:text/javascript,${encodeURIComponent(hook)}`);
  // CommonJS has no public hook before Node 22.
  const loader = Module as unknown as { _resolveFilename(name: string, ...rest: unknown[]): string };
  const resolveFilename = loader._resolveFilename.bind(loader);
  loader._resolveFilename = (name, ...rest) => resolveFilename(name === "solvepool" ? library : name, ...rest);
}

function importAsWritten({ path, importsOwnPackage }: ModuleSource): Promise<Exports> {
  const library = importsOwnPackage && lentPackage(dirname(path));
  if (library) lend(library);
  // Plain JavaScript is spared tsx's start-up, unless it needs tsx for what it imports.
  if (!/\.[cm]?js$/.test(path)) return importThroughTsx(path);
  return import(pathToFileURL(path).href).catch(() => importThroughTsx(path));
}

export async function importModule(source: ModuleSource): Promise<Exports> {
  const { transpiled } = source;
  if (transpiled) process.setSourceMapsEnabled(true);
  const exports: Exports = await (transpiled ? import(pathToFileURL(transpiled).href) : importAsWritten(source));
  // From CommonJS, all exports arrive inside the default one.
  const inner = exports.default as Exports | null | undefined;
  const wrapped = typeof inner === "object" && inner !== null && ("default" in inner || "solveBytes" in inner);
  return wrapped ? inner : exports;
}
