// Turns a module and its local imports into plain ES modules in the cache, which Node loads in a tenth of the time
// that tsx takes. Each file stays a file: in a bundle, constants become variables, and a solver would run slower.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildOptions } from "esbuild";
import { nearest } from "../core/files.ts";
import { lentPackage } from "../engine/modules/import-module.ts";
import { publish } from "./build-cache.ts";
import { cacheFolder } from "./cache.ts";
import { digest } from "./fingerprint.ts";
import { esbuild, walkFrom } from "./sources.ts";

export interface Transpiled {
  file: string;
  /** Whether it surely does what its source does under tsx: it uses no package and nothing of CommonJS. */
  isPlain: boolean;
}

const NOT_PLAIN =
  /\brequire\b|createRequire|\bmodule\s*\.|\bexports\s*[.[]|\bimport\s*\(|import\.meta(?!\.(url|dirname|filename))/;

function optionsFor(path: string): BuildOptions {
  const [file, folder, url] = [path, dirname(path), pathToFileURL(path).href].map((text) => JSON.stringify(text));
  return {
    ...{ entryPoints: [path], absWorkingDir: dirname(path), outfile: "/module.mjs", write: false, logLevel: "silent" },
    ...{ format: "esm", platform: "node", target: `node${process.versions.node}` },
    ...{ sourcemap: "inline", sourcesContent: false, sourceRoot: "file:///" },
    supported: { "import-attributes": false, "import-assertions": false },
    define: {
      ...{ __filename: file, "import.meta.filename": file, "import.meta.url": url },
      ...{ __dirname: folder, "import.meta.dirname": folder },
    },
  };
}

function ownPackageFor(path: string): string {
  return pathToFileURL(lentPackage(dirname(path)) ?? createRequire(path).resolve("solvepool")).href;
}

async function transpileOrThrow(entry: string): Promise<Transpiled> {
  const root = dirname(entry);
  const { metafile } = await esbuild().build({ ...walkFrom(entry), metafile: true });
  const inputs = Object.entries(metafile.inputs);
  const nameOf = (input: string): string => `${inputs.findIndex(([name]) => name === input)}.mjs`;
  let isPlain = true;
  const texts = await Promise.all(
    inputs.map(async ([input, { imports }]) => {
      const path = resolve(root, input);
      const usesCommonJs = NOT_PLAIN.test(readFileSync(path, "utf8"));
      const { outputFiles = [] } = await esbuild().build({
        ...optionsFor(path),
        ...(usesCommonJs && requireFor(path)),
      });
      isPlain &&= !usesCommonJs;
      return outputFiles[0].text.replace(
        /^((?:(?:import|export|}).*? from|import) )("(?:[^"\\]|\\.)*");$/gm,
        (line, start, quoted) => {
          const name: string = JSON.parse(quoted);
          const local = imports.find(({ original, external }) => original === name && !external);
          isPlain &&= local !== undefined || name === "solvepool" || isBuiltin(name);
          if (local) return `${start}"./${nameOf(local.path)}";`;
          return name === "solvepool" ? `${start}${JSON.stringify(ownPackageFor(path))};` : line;
        },
      );
    }),
  );
  const packages = nearest("node_modules", root);
  const folder = join(cacheFolder(), digest(entry, packages ?? "", ...texts));
  if (!existsSync(folder)) {
    publish(folder, (draft) => {
      mkdirSync(draft);
      for (const [index, text] of texts.entries()) writeFileSync(join(draft, `${index}.mjs`), text);
      if (packages && !isPlain) symlinkSync(packages, join(draft, "node_modules"), "junction");
    });
  }
  return { file: join(folder, nameOf(`${Object.values(metafile.outputs)[0].entryPoint}`)), isPlain };
}

function requireFor(path: string): BuildOptions {
  const js = `import { createRequire as __createRequire } from "node:module"; var require = __createRequire(${JSON.stringify(path)}), module = {};`;
  return { banner: { js } };
}

/** Undefined where that cannot be done. A module that is really broken says so when it is loaded. */
export function transpile(entry: string): Promise<Transpiled | undefined> {
  return transpileOrThrow(entry).catch(() => undefined);
}
