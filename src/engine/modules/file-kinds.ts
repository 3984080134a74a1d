// Which of a module's files Node can load as they are.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Import, parse } from "es-module-lexer/js";
import { isWithin } from "../../core/common-folder.ts";
import { attempt } from "../../core/errors.ts";
import { nearest, textOf } from "../../core/files.ts";

/** From 20.19 and 22.12, Node can require an ES module, and knows one by its syntax. */
export const REQUIRES_ES_MODULES = (process.features as { require_module?: boolean }).require_module === true;

const JAVASCRIPT = /\.[cm]?js$/;
export const TYPESCRIPT = /\.([cm]?ts|[jt]sx)$/;

/** As opposed to the JavaScript of a package, or this host's own code. */
export function isUsers(path: string): boolean {
  if (isWithin(dirname(fileURLToPath(import.meta.url)), path)) return false;
  return TYPESCRIPT.test(path) || (JAVASCRIPT.test(path) && !/[\\/]node_modules[\\/]/.test(path));
}

const manifestAt = (path: string): { type?: string; exports?: unknown } =>
  attempt(() => JSON.parse(textOf(path))) ?? {};

/** By its name and its package.json, as Node tells. */
export function isEsModuleByName(path: string): boolean {
  if (/\.[cm][jt]s$|\.(json|node)$/.test(path)) return /\.m[jt]s$/.test(path);
  const manifest = nearest("package.json", dirname(path)) ?? "";
  // A project's own says nothing of its packages.
  return !path.slice(dirname(manifest).length).includes("node_modules") && manifestAt(manifest).type === "module";
}

/** For a file that Node loads as it is. */
export function isEsModule(path: string): boolean {
  const hasModuleSyntax = (): boolean => attempt(() => parse(readFileSync(path, "utf8"))[3]) === true;
  return isEsModuleByName(path) || (REQUIRES_ES_MODULES && path.endsWith(".js") && hasModuleSyntax());
}

export const isForNodeAlone = (specifier: string): boolean =>
  isBuiltin(specifier) || /^(?!file:)[a-z]{2,}:/.test(specifier);

/** Node adds no extension, and knows nothing of tsconfig.json. */
function isSpelledOut(specifier: string, from: string, found: string): boolean {
  const [, name, inner] = /^(@[^/]+\/[^/]+|\w[^/:]*)(\/.*)?$/.exec(specifier) ?? [];
  const endsAlike = found.endsWith(/\.\w+(?=\?|$)/.exec(specifier)?.[0] ?? "/");
  if (name === undefined) return endsAlike && /^(\.{0,2}\/|file:)/.test(specifier);
  const folder = nearest(join("node_modules", name), dirname(from));
  return (
    folder !== undefined &&
    (inner === undefined || endsAlike || manifestAt(join(folder, "package.json")).exports !== undefined)
  );
}

const USES_COMMONJS = /^(const|let|var)\b.*\brequire\(|\brequire\.main\b|\b__(dir|file)name\b/m;

/** Whether it is JavaScript in which Node understands every import, and so on through the user's files. */
export function loadsAsItIs(
  path: string,
  find: (specifier: string, from: string) => string | undefined,
  seen = new Set<string>(),
): boolean {
  if (!isUsers(path) || seen.has(path)) return true;
  const text = TYPESCRIPT.test(path) ? undefined : readFileSync(path, "utf8");
  const [imports, , , hasModuleSyntax] = (text !== undefined && attempt(() => parse(text))) || [];
  if (!imports) return false;
  const lacksCommonJs = USES_COMMONJS.test(`${text}`) && !/createRequire|fileURLToPath/.test(`${text}`);
  if (isEsModuleByName(path) ? lacksCommonJs : hasModuleSyntax) return false;
  const isUnderstood = (own: Import): boolean => {
    if (own.type === "import-meta") return true;
    if (own.specifier === undefined || (own.type === "dynamic" && own.glob)) return false;
    const found = isForNodeAlone(own.specifier) ? undefined : find(own.specifier, path);
    if (found === undefined) return isForNodeAlone(own.specifier) || own.type === "dynamic";
    return (
      JAVASCRIPT.test(found) && isSpelledOut(own.specifier, path, found) && loadsAsItIs(found, find, seen.add(path))
    );
  };
  return imports.every(isUnderstood);
}
