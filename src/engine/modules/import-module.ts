// Imports a user's JavaScript or TypeScript. There is one way, whatever kind of project it is in: Node loads each file,
// and one that it would not understand is translated first. A file with `import` or `export` is an ES module.
import Module, { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { codeOf } from "../../core/errors.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { ModuleSource } from "../protocol.ts";
import { isEsModuleByName, isUsers } from "./file-kinds.ts";
import { CONTEXT_OF } from "./translate.ts";
import { Translations } from "./translations.ts";

type Exports = Record<string, unknown>;

/** CommonJS has no public hook before Node 22. */
interface CommonJsLoader {
  _extensions: Record<
    string,
    (module: { exports: unknown; _compile(text: string, path: string): void }, path: string) => void
  >;
  _resolveFilename(name: string, parent: { filename?: string } | undefined, ...rest: unknown[]): string;
}

function teachRequire(translations: Translations): void {
  const loader = Module as unknown as CommonJsLoader;
  const [load, resolveFilename] = [loader._extensions[".js"], loader._resolveFilename.bind(loader)];
  // Node gives it the files of every extension that it does not know.
  loader._extensions[".js"] = (module, path) => {
    try {
      if (translations.loadsAsItIs(path)) return load(module, path);
      const { url } = translations.targetOf(path, path);
      // So that `require` and `import` give one module.
      if (url) return void Object.assign(module, { exports: createRequire(path)(fileURLToPath(url)) });
    } catch (error) {
      // Node cannot require an ES module before 20.19, nor in a cycle.
      if (
        !["ERR_REQUIRE_ESM", "ERR_REQUIRE_CYCLE_MODULE"].includes(`${codeOf(error)}`) ||
        path.startsWith(translations.folder)
      )
        throw error;
    }
    module._compile(translations.commonJs(path), path);
  };
  loader._resolveFilename = (name, parent, ...rest) => {
    const from = parent?.filename;
    const isOwn = from && isUsers(from) && !name.startsWith(translations.folder) && !isBuiltin(name);
    return (isOwn && translations.find(name, from, "require")) || resolveFilename(name, parent, ...rest);
  };
}

/** What a file would have had of Node, had it been loaded as it is. */
function contextFor(path: string, translations: Translations) {
  const [require, url] = [createRequire(path), pathToFileURL(path).href];
  const imported = new Map<string, Promise<Exports>>();
  // As tsc and bundlers have it, only Node's own ES modules get all of a compiled module as its default.
  const importCommonJs = (file: string, names: string[] = []): Exports => {
    const all = require(file);
    const isCompiled = all?.[Symbol.toStringTag] === "Module" || (all?.__esModule && !isEsModuleByName(path));
    const exports = isCompiled ? all : { __proto__: all, ...all, default: all };
    const missing = names.find((name) => !(name in exports));
    if (missing && isEsModuleByName(path))
      throw new SyntaxError(`${file} does not provide an export named '${missing}'`);
    return exports;
  };
  const load = async (specifier: string): Promise<Exports> => {
    const target = translations.targetOf(specifier, path);
    return target.url === undefined ? importCommonJs(target.path) : import(target.url);
  };
  const resolve = (name: string): string => {
    if (isBuiltin(name)) return name.replace(/^(node:)?/, "node:");
    return /^(\.{0,2}\/|\w+:)/.test(name)
      ? new URL(name, url).href
      : pathToFileURL(translations.find(name, path, "import") ?? require.resolve(name)).href;
  };
  return {
    ...{ require, importCommonJs, module: { exports: {} } },
    meta: { url, filename: path, dirname: dirname(path), resolve },
    import: (specifier: unknown) => getOrAdd(imported, `${specifier}`, () => load(`${specifier}`)),
  };
}

export async function importModule({ path, translations: folder }: ModuleSource): Promise<Exports> {
  const translations = new Translations(folder);
  const contexts = new Map<string, ReturnType<typeof contextFor>>();
  const contextOf = (file: string) => getOrAdd(contexts, file, () => contextFor(file, translations));
  Object.defineProperty(globalThis, CONTEXT_OF, { value: contextOf });
  teachRequire(translations);
  process.setSourceMapsEnabled(true);
  const exports = await contextOf(path)
    .import(pathToFileURL(path).href)
    .catch((error) => {
      if (error instanceof SyntaxError) error.message = translations.withoutOwnPaths(error.message);
      throw error;
    });
  // From CommonJS, all exports arrive inside the default one.
  const inner = exports.default as Exports | null | undefined;
  const wrapped = typeof inner === "object" && inner !== null && ("default" in inner || "solveBytes" in inner);
  return wrapped ? inner : exports;
}
