// The local files that a piece of source brings in.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import type { OnResolveArgs } from "esbuild";
import { toText } from "../core/bytes.ts";
import { isWithin } from "../core/common-folder.ts";
import { isFile, nearest } from "../core/files.ts";
import type { Command } from "../engine/protocol.ts";
import { readHead } from "../engine/sources/file.ts";

export const MODULE_EXTENSION = /\.([cm]?[jt]s|[jt]sx)$/;

const COMPILED_EXTENSION = /\.(rs|[ch](c|h|pp|xx|\+\+)?|[CH]|inc)$/;
const OTHER_CODE_EXTENSION = /\.(py3?|sh|bash|rb|pl|jar|class|wasm|node)$/;
const RARER_CODE_EXTENSION = /\.(awk|dll|exe|go|hs|java|jl|kts?|lisp|lua|ml|php|[Rr]|rkt|scm|sed|tcl|zsh)$/;

function hasCommonCodeName(path: string): boolean {
  return [MODULE_EXTENSION, COMPILED_EXTENSION, OTHER_CODE_EXTENSION].some((extension) => extension.test(path));
}

export const isNamedAsCode = (path: string): boolean => hasCommonCodeName(path) || RARER_CODE_EXTENSION.test(path);

/** As opposed to data, or a log that changes with every run. */
function isCode(path: string): boolean {
  return isFile(path) && (hasCommonCodeName(path) || (statSync(path).mode & 0o111) !== 0);
}

/** By its name or its first bytes, since on some file systems every file has the run bit. */
export function isSurelyCode(path: string): boolean {
  return isNamedAsCode(path) || /^(#!|.ELF)/.test(toText(readHead(path, 4)));
}

export const isSystemProgram = (path: string): boolean => /^(\/usr(\/local)?)?\/s?bin\//.test(path);

/** The code that a line of shell names, as a path or as a Python module, from any of these folders. */
export function codeNamedIn(script: string, folders: string[]): string[] {
  const paths = (script.match(/[\w./+-]+/g) ?? []).flatMap((word) => [word, word.replace(/^\/+/, "")]);
  const modules = [...script.matchAll(/-m\s+([\w.]+)/g)].map(([, name]) => name.replaceAll(".", "/"));
  const names = [...paths, ...modules.flatMap((name) => [`${name}.py`, `${name}/__main__.py`])];
  const candidates = folders.flatMap((folder) => names.map((name) => resolve(folder, name)));
  // The system's own programs differ from machine to machine.
  return candidates.filter((path) => !isSystemProgram(path) && isCode(path));
}

/** What says how code is built, or where its imports lead. */
export const isBuildFile = (path: string): boolean =>
  /(^|\/)(GNUm|[Mm])akefile$|CMakeLists\.txt$|\.(mk|cmake|toml|gradle|mod)$|(^|\/)([jt]sconfig.*|package)\.json$/.test(
    path,
  );

/** A package that is linked in, as a workspace is, is the user's own code. */
async function inLinkedPackage({ path, importer, kind }: OnResolveArgs): Promise<{ path: string } | undefined> {
  const name = /^(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? "";
  const folder = name === "solvepool" ? undefined : nearest(join("node_modules", name), dirname(importer));
  if (!folder || realpathSync(folder).split(sep).includes("node_modules")) return undefined;
  const { findImported } = await import("../engine/modules/translate.ts");
  const found = findImported(path, importer, kind === "require-call" ? "require" : "import");
  return found === undefined ? undefined : { path: found };
}

async function bundledWith(entry: string): Promise<string[]> {
  const sources = new Set<string>();
  // Through `require`, which is twice as quick as `import` for so large a CommonJS file.
  const esbuild: typeof import("esbuild") = createRequire(import.meta.url)("esbuild");
  await esbuild
    .build({
      // esbuild's own working directory is the first one of this process.
      ...{ entryPoints: [entry], absWorkingDir: dirname(entry), bundle: true, write: false, packages: "external" },
      ...{ platform: "node", format: "esm", logLevel: "silent" },
      plugins: [
        {
          name: "sources",
          setup(plugin) {
            plugin.onResolve({ filter: /^[@\w][^:]*$/ }, inLinkedPackage);
            plugin.onLoad({ filter: /./, namespace: "file" }, ({ path }) => void sources.add(path));
          },
        },
      ],
    })
    // Only the walk matters here. A module that is really broken says so when it is loaded.
    .catch(() => {});
  return [...sources];
}

function pythonImports(text: string): string[] {
  const statements = text.matchAll(/^\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*\)|.+)/gm);
  return [...statements].flatMap(([, from, names]) =>
    (names.match(/[\w.]+/g) ?? ["*"]).flatMap((name) => {
      const steps = `${from ?? ""}.${name}`.split(".").filter(Boolean);
      const up = "../".repeat(/^\.(\.*)/.exec(from ?? "")?.[1].length ?? 0);
      const prefixes = steps.map((_, last) => up + steps.slice(0, last + 1).join("/"));
      return prefixes.flatMap((path) => [`${path}.py`, `${path}/__init__.py`]);
    }),
  );
}

function compiledIncludes(path: string, text: string): string[] {
  const included = [...text.matchAll(/(?:#\s*include\s*|include\w*!\(|path\s*=\s*)"([^"]+)"/g)].map(([, name]) => name);
  const modules = [...text.matchAll(/\bmod\s+(\w+)\s*;/g)].flatMap(([, name]) => [`${name}.rs`, `${name}/mod.rs`]);
  return [...included, ...modules, ...modules.map((name) => join(basename(path, ".rs"), name))];
}

function mentionedIn(path: string, folders: string[], pythonPath: string[]): string[] {
  const text = (): string => readFileSync(path, "utf8");
  const located = (names: string[], more: string[] = []): string[] =>
    [...folders, ...more].flatMap((folder) => names.map((name) => resolve(folder, name)));
  const shebang = /^#!.*/.exec(toText(readHead(path, 100)))?.[0] ?? "";
  if (/\.py3?$/.test(path) || shebang.includes("python"))
    return located(pythonImports(text()), pythonPath).filter(isFile);
  if (COMPILED_EXTENSION.test(path) || path.endsWith(".go"))
    return located(compiledIncludes(path, text())).filter(isFile);
  if (/\.(ba)?sh$/.test(path) || /sh\b/.test(shebang)) return codeNamedIn(text(), folders);
  if (!MODULE_EXTENSION.test(path)) return [];
  // What a bundler cannot follow: createRequire, a thread's file, a WebAssembly binary.
  const literals = [...text().matchAll(/["'`](\.\.?\/[^"'`\n]+)["'`]/g)].map(([, name]) =>
    resolve(dirname(path), name),
  );
  return literals.flatMap((file) => [file, `${file}.js`]).filter(isCode);
}

/** Where Python finds the project's modules for a command, beside a script's own folder. Other folders hold packages. */
export function pythonPathOf({ words, env, cwd }: Pick<Command, "words" | "env" | "cwd">): string[] {
  const listed =
    (env.PYTHONPATH ?? process.env.PYTHONPATH)?.split(delimiter).map((folder) => resolve(cwd, folder)) ?? [];
  return [...(/(^|\s)-m\s/.test(words.join(" ")) ? [cwd] : []), ...listed.filter((folder) => isWithin(cwd, folder))];
}

/** The entry and all that it brings in, each once. */
export async function sourcesOf(entry: string, pythonPath: string[] = []): Promise<string[]> {
  const main = realpathSync(entry);
  const sources = new Set([main, ...(MODULE_EXTENSION.test(main) ? await bundledWith(main) : [])]);
  for (const source of sources) {
    for (const path of mentionedIn(source, [dirname(source), dirname(main)], pythonPath))
      sources.add(realpathSync(path));
  }
  return [...sources];
}
