// Uses esbuild to resolve a module's imports, and to translate one file to plain JavaScript. translations.ts says why
// files are not bundled.

import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { parse } from "es-module-lexer/js";
import type { BuildOptions, Message } from "esbuild";
import { errorMessage, SolvepoolError } from "../../core/errors.ts";
import { REQUIRES_ES_MODULES } from "./file-kinds.ts";

/** The name of the global function that gives a translated file what Node would have given its source. */
export const CONTEXT_GLOBAL = "__solvepoolContextOf";

export const contextCall = (path: string): string => `${CONTEXT_GLOBAL}(${JSON.stringify(path)})`;

/** esbuild can substitute only a name, so this placeholder is replaced with the file's `contextCall` afterwards. */
const HERE = "__SOLVEPOOL_HERE__";

let loaded: typeof import("esbuild") | undefined;

/** Loads esbuild without its worker thread, which takes 40 ms to start and would stay in the module's process. */
function esbuild(): typeof import("esbuild") {
  if (loaded) return loaded;
  process.env.ESBUILD_WORKER_THREADS = "0";
  loaded = createRequire(import.meta.url)("esbuild") as typeof import("esbuild");
  delete process.env.ESBUILD_WORKER_THREADS;
  return loaded;
}

function build(from: string, options: BuildOptions) {
  const shared = { absWorkingDir: dirname(from), outfile: "/module.js", platform: "node", logLevel: "silent" } as const;
  return esbuild().buildSync({ ...shared, ...options, write: false, metafile: true });
}

export type ImportKind = "import" | "require";

const TYPESCRIPT = [".tsx", ".ts"];
const JAVASCRIPT = [".js", ".jsx", ".json", ".node"];

/**
 * With these loaders, the file that is found is not read. `.no-such-file` is there since, in packages, esbuild tries
 * extensions only if one of them has a JavaScript loader.
 */
const LOADERS: BuildOptions["loader"] = {
  ...Object.fromEntries(
    ["", ".cjs", ".mjs", ".cts", ".mts", ...TYPESCRIPT, ...JAVASCRIPT].map((extension) => [extension, "empty"]),
  ),
  ".no-such-file": "js",
};

/** Resolves an import as Node does, and also by tsconfig's paths, without an extension, or with `.js` for `.ts`. */
export function findImported(specifier: string, from: string, request: ImportKind): string | undefined {
  const contents =
    request === "import" ? `import ${JSON.stringify(specifier)}` : `require(${JSON.stringify(specifier)})`;
  try {
    const { metafile } = build(from, {
      stdin: { contents, resolveDir: dirname(from) },
      bundle: true,
      loader: LOADERS,
      ignoreAnnotations: true,
      resolveExtensions: [
        ...new Set([...(/tsx?$/.test(from) ? TYPESCRIPT : []), ...JAVASCRIPT, ...TYPESCRIPT, ".no-such-file"]),
      ],
      conditions: ["node-addons", ...(REQUIRES_ES_MODULES ? ["module-sync"] : [])],
      mainFields: ["main"],
    });
    return resolve(dirname(from), metafile.inputs["<stdin>"].imports[0].path);
  } catch {
    return undefined;
  }
}

function translate(path: string, options: BuildOptions): { text: string; isEsModule: boolean } {
  try {
    const { outputFiles, metafile } = build(path, {
      entryPoints: [path],
      target: `node${process.versions.node}`,
      ...options,
      sourcemap: "inline",
      sourceRoot: "file:///",
      supported: { "import-attributes": false, "import-assertions": false, "dynamic-import": true },
      define: { "import.meta": `${HERE}.meta`, ...options.define },
    });
    let { text } = outputFiles[0];
    for (const found of parse(text)[0].toReversed()) {
      if (found.type === "dynamic")
        text = `${text.slice(0, found.importStart)}${HERE}.${text.slice(found.importStart)}`;
    }
    return {
      text: text.replaceAll(HERE, () => contextCall(path)),
      isEsModule: Object.values(metafile.inputs)[0].format === "esm",
    };
  } catch (error) {
    const [{ text, location }] = (error as { errors?: Partial<Message>[] }).errors ?? [{ text: errorMessage(error) }];
    const place = location ? `${resolve(dirname(path), location.file)}:${location.line}:${location.column + 1}` : path;
    throw new SolvepoolError(`${place}: ${text}`);
  }
}

export const asCommonJs = (path: string): string => translate(path, { format: "cjs" }).text;

/** Translates a file to an ES module, which may still use CommonJS's variables. Returns undefined for pure CommonJS. */
export function asEsModule(path: string): string | undefined {
  const define = {
    __filename: JSON.stringify(path),
    __dirname: JSON.stringify(dirname(path)),
    require: `${HERE}.require`,
    module: `${HERE}.module`,
    exports: `${HERE}.module.exports`,
  };
  const { text, isEsModule } = translate(path, { define });
  if (!isEsModule) return undefined;
  const onlySetsExports = text.includes(`${contextCall(path)}.module.exports`) && parse(text)[1].length === 0;
  return onlySetsExports ? undefined : text;
}
