// Imports a user's JavaScript or TypeScript, whatever kind of project it is in.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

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

export async function importModule(path: string): Promise<Exports> {
  // Plain JavaScript is spared tsx's start-up, unless it needs tsx for what it imports.
  const exports: Exports = /\.[cm]?js$/.test(path)
    ? await import(pathToFileURL(path).href).catch(() => importThroughTsx(path))
    : await importThroughTsx(path);
  // From CommonJS, all exports arrive inside the default one.
  const inner = exports.default as Exports | null | undefined;
  const wrapped = typeof inner === "object" && inner !== null && ("default" in inner || "solveBytes" in inner);
  return wrapped ? inner : exports;
}
