// Imports a user's JavaScript or TypeScript, in the same way for every kind of project. Node loads each file, and a
// file that Node would not understand is translated first. A file with `import` or `export` is an ES module.
import Module, { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { errorCode } from "../../core/errors.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { ModuleSource } from "../protocol.ts";
import { CONTEXT_GLOBAL } from "./esbuild.ts";
import { isEsModuleByName, isUserCode } from "./file-kinds.ts";
import { Translations } from "./translations.ts";

type Exports = Record<string, unknown>;

/** The private parts of Node's CommonJS loader, which has no public hooks before Node 22. */
interface CommonJsLoader {
  _extensions: Record<
    string,
    (module: { exports: unknown; _compile(text: string, path: string): void }, path: string) => void
  >;
  _resolveFilename(name: string, parent: { filename?: string } | undefined, ...rest: unknown[]): string;
}

function hookRequire(translations: Translations): void {
  const loader = Module as unknown as CommonJsLoader;
  const load = loader._extensions[".js"];
  const resolveFilename = loader._resolveFilename.bind(loader);
  // Node also uses the `.js` handler for every extension that it does not know.
  loader._extensions[".js"] = (module, path) => {
    try {
      if (translations.loadsUntranslated(path)) return load(module, path);
      const { url } = translations.resolveTarget(path, path);
      // The translated ES module is required, so that `require` and `import` give the same instance.
      if (url) return void Object.assign(module, { exports: createRequire(path)(fileURLToPath(url)) });
    } catch (error) {
      // Node cannot require an ES module before 20.19, nor in a cycle.
      if (
        !["ERR_REQUIRE_ESM", "ERR_REQUIRE_CYCLE_MODULE"].includes(`${errorCode(error)}`) ||
        path.startsWith(translations.folder)
      )
        throw error;
    }
    module._compile(translations.commonJs(path), path);
  };
  loader._resolveFilename = (name, parent, ...rest) => {
    const from = parent?.filename;
    const isFromUserCode = from && isUserCode(from) && !name.startsWith(translations.folder) && !isBuiltin(name);
    return (isFromUserCode && translations.find(name, from, "require")) || resolveFilename(name, parent, ...rest);
  };
}

/** What Node would have given the file untranslated: `require`, `module`, `import()` and `import.meta`. */
function createFileContext(path: string, translations: Translations) {
  const require = createRequire(path);
  const url = pathToFileURL(path).href;
  const imported = new Map<string, Promise<Exports>>();
  // As in tsc and bundlers, a compiled module's whole `exports` is the default export only for a native ES importer.
  const importCommonJs = (file: string, names: string[] = []): Exports => {
    const required = require(file);
    const isCompiled = required?.[Symbol.toStringTag] === "Module" || (required?.__esModule && !isEsModuleByName(path));
    const exports = isCompiled ? required : { __proto__: required, ...required, default: required };
    const missing = names.find((name) => !(name in exports));
    if (missing && isEsModuleByName(path))
      throw new SyntaxError(`${file} does not provide an export named '${missing}'`);
    return exports;
  };
  const load = async (specifier: string): Promise<Exports> => {
    const target = translations.resolveTarget(specifier, path);
    return target.url === undefined ? importCommonJs(target.path) : import(target.url);
  };
  const resolve = (name: string): string => {
    if (isBuiltin(name)) return name.replace(/^(node:)?/, "node:");
    return /^(\.{0,2}\/|\w+:)/.test(name)
      ? new URL(name, url).href
      : pathToFileURL(translations.find(name, path, "import") ?? require.resolve(name)).href;
  };
  return {
    require,
    importCommonJs,
    module: { exports: {} },
    meta: { url, filename: path, dirname: dirname(path), resolve },
    import: (specifier: unknown) => getOrAdd(imported, `${specifier}`, () => load(`${specifier}`)),
  };
}

export async function importModule({ path, translations: folder }: ModuleSource): Promise<Exports> {
  const translations = new Translations(folder);
  const contexts = new Map<string, ReturnType<typeof createFileContext>>();
  const getContext = (file: string) => getOrAdd(contexts, file, () => createFileContext(file, translations));
  Object.defineProperty(globalThis, CONTEXT_GLOBAL, { value: getContext });
  hookRequire(translations);
  process.setSourceMapsEnabled(true);
  const exports = await getContext(path)
    .import(pathToFileURL(path).href)
    .catch((error) => {
      if (error instanceof SyntaxError) error.message = translations.withSourceNames(error.message);
      throw error;
    });
  // From CommonJS, all exports arrive inside the default one.
  const inner = exports.default as Exports | null | undefined;
  const wrapped = typeof inner === "object" && inner !== null && ("default" in inner || "solveBytes" in inner);
  return wrapped ? inner : exports;
}
