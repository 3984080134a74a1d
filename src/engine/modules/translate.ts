// What esbuild is asked about a user's module: where an import leads, and one file as plain JavaScript. Each file
// stays a file, since in a bundle constants become variables, and a solver would run slower.

import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { parse } from "es-module-lexer/js";
import type { BuildOptions, Message } from "esbuild";
import { messageOf, SolvepoolError } from "../../core/errors.ts";
import { REQUIRES_ES_MODULES } from "./file-kinds.ts";

/** The global function that gives a translated file what Node would have given the file itself. */
export const CONTEXT_OF = "__solvepoolContextOf";

export const contextCall = (path: string): string => `${CONTEXT_OF}(${JSON.stringify(path)})`;

const HERE = "__SOLVEPOOL_HERE__";

let loaded: typeof import("esbuild") | undefined;

/** Without its thread, which takes 40 ms to start and would stay in the module's process. */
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

export type Request = "import" | "require";

const TYPESCRIPT = [".tsx", ".ts"];
const JAVASCRIPT = [".js", ".jsx", ".json", ".node"];

/** The file that is found is not read. In packages, esbuild tries extensions only if one of them is of JavaScript. */
const LOADERS: BuildOptions["loader"] = {
  ...Object.fromEntries(
    ["", ".cjs", ".mjs", ".cts", ".mts", ...TYPESCRIPT, ...JAVASCRIPT].map((extension) => [extension, "empty"]),
  ),
  ".no-such-file": "js",
};

/** As Node finds it, and also by tsconfig's paths, without an extension, or with `.js` for `.ts`. */
export function findImported(specifier: string, from: string, request: Request): string | undefined {
  const contents =
    request === "import" ? `import ${JSON.stringify(specifier)}` : `require(${JSON.stringify(specifier)})`;
  try {
    const { metafile } = build(from, {
      ...{ stdin: { contents, resolveDir: dirname(from) }, bundle: true, loader: LOADERS, ignoreAnnotations: true },
      resolveExtensions: [
        ...new Set([...(/tsx?$/.test(from) ? TYPESCRIPT : []), ...JAVASCRIPT, ...TYPESCRIPT, ".no-such-file"]),
      ],
      ...{ conditions: ["node-addons", ...(REQUIRES_ES_MODULES ? ["module-sync"] : [])], mainFields: ["main"] },
    });
    return resolve(dirname(from), metafile.inputs["<stdin>"].imports[0].path);
  } catch {
    return undefined;
  }
}

function translated(path: string, options: BuildOptions): { text: string; isEsModule: boolean } {
  try {
    const { outputFiles, metafile } = build(path, {
      ...{ entryPoints: [path], target: `node${process.versions.node}`, ...options },
      ...{ sourcemap: "inline", sourceRoot: "file:///" },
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
    const [{ text, location }] = (error as { errors?: Partial<Message>[] }).errors ?? [{ text: messageOf(error) }];
    const place = location ? `${resolve(dirname(path), location.file)}:${location.line}:${location.column + 1}` : path;
    throw new SolvepoolError(`${place}: ${text}`);
  }
}

export const asCommonJs = (path: string): string => translated(path, { format: "cjs" }).text;

/** It may use what CommonJS provides, too. Undefined for a file that is CommonJS and nothing else. */
export function asEsModule(path: string): string | undefined {
  const define = {
    ...{ __filename: JSON.stringify(path), __dirname: JSON.stringify(dirname(path)) },
    ...{ require: `${HERE}.require`, module: `${HERE}.module`, exports: `${HERE}.module.exports` },
  };
  const { text, isEsModule } = translated(path, { define });
  if (!isEsModule) return undefined;
  const onlySetsExports = text.includes(`${contextCall(path)}.module.exports`) && parse(text)[1].length === 0;
  return onlySetsExports ? undefined : text;
}
