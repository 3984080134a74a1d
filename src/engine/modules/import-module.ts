// Imports a user's JavaScript or TypeScript, whatever kind of project it is in.
import { existsSync, readFileSync } from "node:fs";
import Module, { createRequire, register } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageFile } from "../package-files.ts";

type Exports = Record<string, unknown>;

function nearestTsconfig(folder: string): string | undefined {
  const path = join(folder, "tsconfig.json");
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : nearestTsconfig(dirname(folder));
}

async function importThroughTsx(path: string): Promise<Exports> {
  const tsconfig = nearestTsconfig(dirname(path));
  // The variable is how tsx's CommonJS half learns of it.
  if (tsconfig) process.env.TSX_TSCONFIG_PATH = tsconfig;
  const { tsImport } = await import("tsx/esm/api");
  return tsImport(pathToFileURL(path).href, { parentURL: import.meta.url, tsconfig: tsconfig ?? false });
}

/** A project that has not installed solvepool, as with a global install, gets this copy for its imports. */
function lendOwnPackage(folder: string): void {
  try {
    createRequire(join(folder, "any.js")).resolve("solvepool");
    return;
  } catch {
    // It is not installed there.
  }
  const library = packageFile("dist/index.js");
  const url = JSON.stringify(pathToFileURL(library).href);
  const hook = `export const resolve = (name, context, next) => next(name === "solvepool" ? ${url} : name, context);`;
  register(`data:text/javascript,${encodeURIComponent(hook)}`);
  // CommonJS has no public hook before Node 22.
  const loader = Module as unknown as { _resolveFilename(name: string, ...rest: unknown[]): string };
  const resolveFilename = loader._resolveFilename.bind(loader);
  loader._resolveFilename = (name, ...rest) => resolveFilename(name === "solvepool" ? library : name, ...rest);
}

export async function importModule(path: string): Promise<Exports> {
  if (/["']solvepool["']/.test(readFileSync(path, "utf8"))) lendOwnPackage(dirname(path));
  // Plain JavaScript is spared tsx's start-up, unless it needs tsx for what it imports.
  const exports: Exports = /\.[cm]?js$/.test(path)
    ? await import(pathToFileURL(path).href).catch(() => importThroughTsx(path))
    : await importThroughTsx(path);
  // From CommonJS, all exports arrive inside the default one.
  const inner = exports.default as Exports | null | undefined;
  const wrapped = typeof inner === "object" && inner !== null && ("default" in inner || "solveBytes" in inner);
  return wrapped ? inner : exports;
}
