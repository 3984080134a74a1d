// A user's files as Node can load them, in a folder that a run's module hosts share. The first host that needs a file
// translates it, so the others start as quickly as for plain JavaScript.
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parse, type StaticImport } from "es-module-lexer/js";
import { isWithin } from "../../core/common-folder.ts";
import { sha256 } from "../../core/digest.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { isFile, nearest, textOf } from "../../core/files.ts";
import { packageFile } from "../package-files.ts";
import { asCommonJs, asEsModule, CONTEXT_OF, findImported, type Request } from "./translate.ts";

const JAVASCRIPT = /\.[cm]?js$/;
const NEEDS_TRANSLATING = /\.([cm]?ts|[jt]sx)$/;

/** Node loads the JavaScript of packages by itself. */
export function isUsers(path: string): boolean {
  if (isWithin(dirname(fileURLToPath(import.meta.url)), path)) return false;
  return NEEDS_TRANSLATING.test(path) || (JAVASCRIPT.test(path) && !/[\\/]node_modules[\\/]/.test(path));
}

/** By its name and its package.json, as Node tells. */
export function isEsModuleByName(path: string): boolean {
  if (/\.[cm][jt]s$|\.(json|node)$/.test(path)) return /\.m[jt]s$/.test(path);
  const manifest = nearest("package.json", dirname(path)) ?? "";
  // A project's own says nothing of its packages.
  return (
    !path.slice(dirname(manifest).length).includes("node_modules") &&
    attempt(() => JSON.parse(textOf(manifest)).type) === "module"
  );
}

/** What an import leads to: the URL of an ES module, or a file for `require`. */
export type Target = { url: string; path?: undefined } | { path: string; url?: undefined };

/** The names that a statement takes. It is in esbuild's layout, with no comment in it. */
function namesIn(statement: string): string[] {
  const [, head, list = ""] = /^\w+\s*([^{"]*)(?:\{([^}]*)})?/.exec(statement) ?? [];
  const names = list.split(",").map((item) => item.trim().split(" as ")[0]);
  return [...new Set([...(/^(?!from\b)[^\s*]/.test(head) ? ["default"] : []), ...names])].filter(Boolean);
}

export class Translations {
  /** Undefined for CommonJS. */
  private readonly esModules = new Map<string, string | undefined>();

  constructor(private readonly folder: string) {}

  /** A project that has not installed solvepool, as with a global install, gets this copy. */
  find(specifier: string, from: string, request: Request): string | undefined {
    const named = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier.replace(/\?.*/s, "");
    const exact = resolve(dirname(from), named);
    if (/^\.{0,2}\//.test(named) && isFile(exact)) return realpathSync(exact);
    const found = this.kept(
      [request, dirname(from), named],
      () =>
        findImported(named, from, request) ??
        findImported(named, from, request === "import" ? "require" : "import") ??
        "",
    );
    return found || (named === "solvepool" ? packageFile("dist/index.js") : undefined);
  }

  commonJs(path: string): string {
    return this.kept(["cjs", path], () => {
      const text = asCommonJs(path);
      this.prepareCalled(text, path);
      return text;
    });
  }

  /** Translates all that the file imports, too. */
  targetOf(specifier: string, from: string): Target {
    return JSON.parse(
      this.kept(["target", from, specifier], () => JSON.stringify(this.link(specifier, from, new Set()))),
    );
  }

  /** For a message: each translation by the name of its source. */
  withoutOwnPaths(text: string): string {
    const [first, ...others] = text.split(`${pathToFileURL(this.folder).href}/`);
    return first + others.map((part) => part.replace(/^[\da-f]+-(.*?)\.mjs/, "$1")).join("");
  }

  private link(specifier: string, from: string, linked: Set<string>): Target {
    if (isBuiltin(specifier) || /^(?!file:)[a-z]{2,}:/.test(specifier)) return { url: specifier };
    const path = this.find(specifier, from, "import");
    if (path === undefined)
      throw Object.assign(new SolvepoolError(`cannot find ${specifier}, which ${from} imports`), {
        code: "ERR_MODULE_NOT_FOUND",
      });
    const query = /\?.*/s.exec(specifier)?.[0] ?? "";
    if (!isUsers(path)) return isEsModuleByName(path) ? { url: pathToFileURL(path).href + query } : { path };
    const text = this.esModule(path);
    if (text === undefined) return { path };
    const file = this.fileFor(["esm", path], `-${basename(path).slice(-50)}.mjs`);
    if (!linked.has(path)) this.write(file, this.linkAll(text, path, linked.add(path)));
    return { url: pathToFileURL(file).href + query };
  }

  private linkAll(given: string, path: string, linked: Set<string>): string {
    let text = given;
    this.prepareCalled(text, path);
    for (const found of parse(given)[0].toReversed()) {
      if (found.type === "dynamic" || found.type === "import-meta") continue;
      const statement = given.slice(found.importStart, found.start - 1);
      text =
        text.slice(0, found.importStart) +
        this.linkStatement(statement, found, path, linked) +
        text.slice(found.end + 1);
    }
    return text;
  }

  /** Node links only the names that it can see, so a small module stands in for the others. */
  private linkStatement(
    statement: string,
    { specifier, type }: StaticImport,
    from: string,
    linked: Set<string>,
  ): string {
    const { url, path } = this.link(specifier, from, linked);
    const names = namesIn(statement);
    const standIn = (text: string): string => {
      const file = this.fileFor(["stand-in", text], `-${basename(specifier).slice(-50)}.mjs`);
      this.write(file, text);
      return JSON.stringify(pathToFileURL(file).href);
    };
    if (path !== undefined) {
      if (type === "reexport-star") return statement + JSON.stringify(pathToFileURL(path).href);
      const lines = names.map(
        (name, at) => `const _${at} = all[${name.startsWith('"') ? name : `"${name}"`}]; export { _${at} as ${name} };`,
      );
      const text = `const all = ${CONTEXT_OF}(${JSON.stringify(from)}).importCommonJs(${JSON.stringify(path)}); export { all as "*" };${lines.join("")}`;
      return statement.replace(/\* as (\S+)/, '{ "*" as $1 }') + standIn(text);
    }
    // TypeScript that is compiled to CommonJS may pass a type on as if it were a value.
    const source =
      NEEDS_TRANSLATING.test(from) &&
      !isEsModuleByName(from) &&
      !isBuiltin(specifier) &&
      this.find(specifier, from, "import");
    const known = source && NEEDS_TRANSLATING.test(source) ? this.exportsOf(source, new Set()) : undefined;
    const types = names.filter((name) => known && !known.includes(name) && !known.includes("*"));
    if (types.length === 0) return statement + JSON.stringify(url);
    const values = names.filter((name) => !types.includes(name));
    return (
      statement +
      standIn(
        `export { ${values} } from ${JSON.stringify(url)}; let none; export { ${types.map((name) => `none as ${name}`)} };`,
      )
    );
  }

  /** With "*" where there are more than can be told. */
  private exportsOf(path: string | undefined, seen: Set<string>): string[] {
    const text = path && isUsers(path) && this.esModule(path);
    if (!text) return ["*"];
    if (seen.has(path)) return [];
    return parse(text)[1].flatMap((own) =>
      own.type === "reexport-all" ? this.exportsOf(this.find(own.from, path, "import"), seen.add(path)) : own.name,
    );
  }

  /** What a task requires or imports later would else be translated in its time. A string that looks so does no harm. */
  private prepareCalled(text: string, from: string): void {
    for (const [, call, specifier] of text.matchAll(/(require|\.import)\("([^"\\]+)"/g)) {
      if (isBuiltin(specifier)) continue;
      const path = this.find(specifier, from, call === "require" ? "require" : "import");
      if (path === undefined) continue;
      queueMicrotask(() =>
        attempt(() => (call === "require" ? isUsers(path) && this.commonJs(path) : this.targetOf(specifier, from))),
      );
    }
  }

  private esModule(path: string): string | undefined {
    if (!this.esModules.has(path)) this.esModules.set(path, asEsModule(path));
    return this.esModules.get(path);
  }

  private fileFor(key: string[], ending = ""): string {
    return join(this.folder, sha256().update(key.join("\0")).digest("hex").slice(0, 16) + ending);
  }

  private kept(key: string[], make: () => string): string {
    const file = this.fileFor(key);
    if (existsSync(file)) return readFileSync(file, "utf8");
    const text = make();
    this.write(file, text);
    return text;
  }

  /** Whole or not at all, while another host may be doing the same. */
  private write(file: string, text: string): void {
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
  }
}
