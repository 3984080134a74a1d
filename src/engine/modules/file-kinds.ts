// Which of a module's files Node can load as they are.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Import, parse } from "es-module-lexer/js";
import { attempt } from "../../core/errors.ts";
import { findUpwards, readTextOrEmpty } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";

/** From 20.19 and 22.12, Node can require an ES module, and knows one by its syntax. */
export const REQUIRES_ES_MODULES = (process.features as { require_module?: boolean }).require_module === true;

const JAVASCRIPT = /\.[cm]?js$/;
export const TYPESCRIPT = /\.([cm]?ts|[jt]sx)$/;

/** Whether the file is the user's code, and not a package's JavaScript or this host's code. */
export function isUserCode(path: string): boolean {
  if (isWithin(dirname(fileURLToPath(import.meta.url)), path)) return false;
  return TYPESCRIPT.test(path) || (JAVASCRIPT.test(path) && !/[\\/]node_modules[\\/]/.test(path));
}

const readManifest = (path: string): { type?: string; exports?: unknown } =>
  attempt(() => JSON.parse(readTextOrEmpty(path))) ?? {};

/** Whether the file's extension or its package.json makes it an ES module, by Node's rules. */
export function isEsModuleByName(path: string): boolean {
  if (/\.[cm][jt]s$|\.(json|node)$/.test(path)) return /\.m[jt]s$/.test(path);
  const manifest = findUpwards("package.json", dirname(path)) ?? "";
  // A project's package.json says nothing about the packages in its node_modules.
  return !path.slice(dirname(manifest).length).includes("node_modules") && readManifest(manifest).type === "module";
}

/** Whether Node, loading the file untranslated, takes it for an ES module. */
export function isEsModule(path: string): boolean {
  const hasModuleSyntax = (): boolean => attempt(() => parse(readFileSync(path, "utf8"))[3]) === true;
  return isEsModuleByName(path) || (REQUIRES_ES_MODULES && path.endsWith(".js") && hasModuleSyntax());
}

/** Whether the import is one of Node's modules, or a URL that is not a file's. */
export const isBuiltinOrUrl = (specifier: string): boolean =>
  isBuiltin(specifier) || /^(?!file:)[a-z]{2,}:/.test(specifier);

/** Whether Node would resolve the import to `found` too. It adds no extension, and ignores tsconfig.json. */
function resolvesInNode(specifier: string, from: string, found: string): boolean {
  const [, name, inner] = /^(@[^/]+\/[^/]+|\w[^/:]*)(\/.*)?$/.exec(specifier) ?? [];
  const endsAlike = found.endsWith(/\.\w+(?=\?|$)/.exec(specifier)?.[0] ?? "/");
  if (name === undefined) return endsAlike && /^(\.{0,2}\/|file:)/.test(specifier);
  const folder = findUpwards(join("node_modules", name), dirname(from));
  return (
    folder !== undefined &&
    (inner === undefined || endsAlike || readManifest(join(folder, "package.json")).exports !== undefined)
  );
}

const USES_COMMONJS = /^(const|let|var)\b.*\brequire\(|\brequire\.main\b|\b__(dir|file)name\b/m;

/** Whether the file is JavaScript whose imports Node can all resolve, and likewise each user's file that it imports. */
export function loadsUntranslated(
  path: string,
  find: (specifier: string, from: string) => string | undefined,
  seen = new Set<string>(),
): boolean {
  if (!isUserCode(path) || seen.has(path)) return true;
  const text = TYPESCRIPT.test(path) ? undefined : readFileSync(path, "utf8");
  const [imports, , , hasModuleSyntax] = (text !== undefined && attempt(() => parse(text))) || [];
  if (!imports) return false;
  const lacksCommonJs = USES_COMMONJS.test(`${text}`) && !/createRequire|fileURLToPath/.test(`${text}`);
  if (isEsModuleByName(path) ? lacksCommonJs : hasModuleSyntax) return false;
  const isUnderstood = (entry: Import): boolean => {
    if (entry.type === "import-meta") return true;
    if (entry.specifier === undefined || (entry.type === "dynamic" && entry.glob)) return false;
    const found = isBuiltinOrUrl(entry.specifier) ? undefined : find(entry.specifier, path);
    if (found === undefined) return isBuiltinOrUrl(entry.specifier) || entry.type === "dynamic";
    return (
      JAVASCRIPT.test(found) &&
      resolvesInNode(entry.specifier, path, found) &&
      loadsUntranslated(found, find, seen.add(path))
    );
  };
  return imports.every(isUnderstood);
}
