// A fingerprint is a digest of a source file and of the local files that it brings in. It holds no paths, so the
// same source has the same fingerprint on every machine.
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { attempt } from "../../core/errors.ts";
import { MIB } from "../../core/units.ts";

export const MODULE_EXTENSION = /\.([cm]?[jt]s|[jt]sx)$/;

const LARGEST_HASHED = 256 * MIB;

export function digest(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 16);
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

async function moduleSources(entry: string): Promise<string[]> {
  const { build } = await import("esbuild");
  const sources = new Set<string>();
  await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    packages: "external",
    platform: "node",
    format: "esm",
    logLevel: "silent",
    plugins: [
      { name: "sources", setup: (plugin) => plugin.onLoad({ filter: /./ }, ({ path }) => void sources.add(path)) },
    ],
    // Only the walk matters here. A module that is really broken says so when it is loaded.
  }).catch(() => {});
  return sources.size > 0 ? [...sources] : [entry];
}

function pythonImports(text: string): string[] {
  const statements = text.matchAll(/^\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*\)|.+)/gm);
  return [...statements].flatMap(([, from, names]) =>
    (names.match(/[\w.]+/g) ?? ["*"]).flatMap((name) => {
      const steps = `${from ?? ""}.${name}`.split(".").filter(Boolean);
      const prefixes = steps.map((_, last) => steps.slice(0, last + 1).join("/"));
      return prefixes.flatMap((path) => [`${path}.py`, `${path}/__init__.py`]);
    }),
  );
}

/** The paths that a source file may be referring to. */
function mentionedFiles(path: string): string[] {
  const extension = extname(path);
  if (!/^\.(py|rs|[ch](c|h|pp|xx)?|inc)$/.test(extension)) return [];
  const text = readFileSync(path, "utf8");
  if (extension === ".py") return pythonImports(text);
  const included = [...text.matchAll(/(?:#\s*include\s*|include\w*!\(|path\s*=\s*)"([^"]+)"/g)].map(([, name]) => name);
  const modules = [...text.matchAll(/\bmod\s+(\w+)\s*;/g)].flatMap(([, name]) => [`${name}.rs`, `${name}/mod.rs`]);
  return [...included, ...modules, ...modules.map((name) => join(path.slice(dirname(path).length + 1, -3), name))];
}

function localSources(entry: string): string[] {
  const sources = new Set([entry]);
  for (const source of sources) {
    for (const name of mentionedFiles(source)) {
      for (const path of [join(dirname(source), name), join(dirname(entry), name)]) if (isFile(path)) sources.add(path);
    }
  }
  return [...sources];
}

function digestFile(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return digest(size > LARGEST_HASHED ? `${size} ${mtimeMs}` : readFileSync(path));
}

export async function fingerprintOf(entry: string): Promise<string> {
  const imported = MODULE_EXTENSION.test(entry) ? await moduleSources(entry) : undefined;
  return attempt(`read ${entry}`, () => digest(...(imported ?? localSources(entry)).sort().map(digestFile)));
}
