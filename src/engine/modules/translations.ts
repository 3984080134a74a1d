// Translates the files that Node cannot load, into a folder that a run's module hosts share. The first host that needs
// a file translates it, so the others start as quickly as for plain JavaScript. Files are translated one by one: a
// bundle would turn their constants into slower variables, and Node's loader hooks would add a thread to every process.
//
// Node links an import only to names that it can see without running the file. Where it cannot, as in CommonJS, a small
// generated module, a stand-in, exports those names.

import { existsSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, dirname, extname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parse, type StaticImport } from "es-module-lexer/js";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { isFile, makeFolder } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { deriveSeed } from "../../core/random.ts";
import { SOURCE_LINK } from "../observing/reads.ts";
import { packageFile } from "../package-files.ts";
import { asCommonJs, asEsModule, contextCall, findImported, type ImportKind } from "./esbuild.ts";
import {
  isBuiltinOrUrl,
  isEsModule,
  isEsModuleByName,
  isUserCode,
  loadsUntranslated,
  TYPESCRIPT,
} from "./file-kinds.ts";

/** The name under which a stand-in exports the object that `import * as` would give. */
const NAMESPACE_EXPORT = '"all exports"';

/** The names that a statement imports. It ends at its `from`, and is in esbuild's layout, with no comments. */
function importedNames(statement: string): string[] {
  const [, head, list = ""] = /^\w+\s*([^{"]*)(?:\{([^}]*)})?/.exec(statement) ?? [];
  const names = list.split(",").map((item) => item.trim().split(" as ")[0].replace(/^"|"$/g, ""));
  return [...new Set([...(/^(?!from\b)[^\s*]/.test(head) ? ["default"] : []), ...names])].filter(Boolean);
}

const literal = (value: unknown): string => JSON.stringify(value);

/** Returns the rewritten import statement for a CommonJS or JSON file, and the text of the stand-in that it imports. */
function commonJsStandIn(
  statement: string,
  names: string[],
  path: string,
  from: string,
): [statement: string, text: string] {
  const lines = [
    `const all = ${contextCall(from)}.importCommonJs(${literal(path)}, ${literal(names)});`,
    ...(statement.includes("* as") ? [`export { all as ${NAMESPACE_EXPORT} };`] : []),
    ...names.map((name, index) => `const _${index} = all[${literal(name)}]; export { _${index} as ${literal(name)} };`),
  ];
  return [statement.replace(/\* as (\S+)/, `{ ${NAMESPACE_EXPORT} as $1 }`), lines.join("\n")];
}

/** A stand-in that exports types as undefined, since TypeScript for CommonJS may re-export a type like a value. */
function typesStandIn(url: string, values: string[], types: string[]): string {
  return `export { ${values.map(literal)} } from ${literal(url)}; let none; export { ${types.map((name) => `none as ${literal(name)}`)} };`;
}

/** What an import leads to: the URL of an ES module, or a file for `require`. */
type Target = { url: string; path?: undefined } | { path: string; url?: undefined };

export class Translations {
  /** The translated text of each file, by path. It is undefined for CommonJS. */
  private readonly esModules = new Map<string, string | undefined>();

  constructor(readonly folder: string) {}

  /** Resolves an import to a path. A project that has not installed solvepool gets the running copy. */
  find(specifier: string, from: string, request: ImportKind): string | undefined {
    const named = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier.replace(/\?.*/s, "");
    const exact = resolve(dirname(from), named);
    // As in tsc, a `.ts` source wins over the `.js` file that was compiled beside it.
    const candidates = TYPESCRIPT.test(from) ? [exact.replace(/\.([cm]?)js$/, ".$1ts"), exact, `${exact}.ts`] : [exact];
    const file = /^\.{0,2}\//.test(named) ? candidates.find(isFile) : undefined;
    if (file) return realpathSync(file);
    const otherKind = request === "import" ? "require" : "import";
    const found = this.cached(
      [request, dirname(from), extname(from), named],
      () => findImported(named, from, request) ?? findImported(named, from, otherKind) ?? "",
    );
    return found || (named === "solvepool" ? packageFile("dist/index.js") : undefined);
  }

  commonJs(path: string): string {
    const translate = (): string => {
      const text = asCommonJs(path);
      this.translateAhead(text, path);
      return text;
    };
    return this.cached(["cjs", path], translate, path);
  }

  loadsUntranslated(path: string): boolean {
    if (!isUserCode(path) || path.startsWith(this.folder)) return true;
    return (
      this.cached(
        ["as it is", path],
        () => `${loadsUntranslated(path, (name, from) => this.find(name, from, "import"))}`,
      ) === "true"
    );
  }

  /** Resolves an import, and translates the file and all that it imports where that is needed. */
  resolveTarget(specifier: string, from: string): Target {
    return JSON.parse(
      this.cached(["target", from, specifier], () => JSON.stringify(this.link(specifier, from, new Set()))),
    );
  }

  /** Replaces each translation's URL in a message with the name of its source. */
  withSourceNames(text: string): string {
    const [first, ...others] = text.split(`${pathToFileURL(this.folder).href}/`);
    return first + others.map((part) => part.replace(/^[\da-f]+-(.*?)\.mjs/, "$1")).join("");
  }

  private link(specifier: string, from: string, linked: Set<string>): Target {
    if (isBuiltinOrUrl(specifier)) return { url: specifier };
    const path = this.find(specifier, from, "import");
    if (path === undefined)
      throw Object.assign(new SolvepoolError(`cannot find ${specifier}, which ${from} imports`), {
        code: "ERR_MODULE_NOT_FOUND",
      });
    const query = /\?.*/s.exec(specifier)?.[0] ?? "";
    if (this.loadsUntranslated(path)) return isEsModule(path) ? { url: pathToFileURL(path).href + query } : { path };
    const text = this.esModule(path);
    if (text === undefined) return { path };
    const file = this.cachePath(["esm", path], `-${basename(path).slice(-50)}.mjs`);
    if (!linked.has(path)) this.write(file, this.linkAll(text, path, linked.add(path)), path);
    return { url: pathToFileURL(file).href + query };
  }

  private linkAll(original: string, path: string, linked: Set<string>): string {
    let text = original;
    this.translateAhead(text, path);
    for (const found of parse(original)[0].toReversed()) {
      if (found.type === "dynamic" || found.type === "import-meta") continue;
      const statement = original.slice(found.importStart, found.start - 1);
      text =
        text.slice(0, found.importStart) +
        this.linkStatement(statement, found, path, linked) +
        text.slice(found.end + 1);
    }
    return text;
  }

  private linkStatement(
    statement: string,
    { specifier, type }: StaticImport,
    from: string,
    linked: Set<string>,
  ): string {
    const { url, path } = this.link(specifier, from, linked);
    const viaStandIn = (head: string, text: string): string => {
      const file = this.cachePath(["stand-in", text], `-${basename(specifier).slice(-50)}.mjs`);
      this.write(file, text);
      return head + JSON.stringify(pathToFileURL(file).href);
    };
    if (path !== undefined) {
      // Only running a CommonJS file shows all the names that it exports.
      const allNames = (): string[] =>
        Object.keys(createRequire(from)(path) ?? {}).filter((name) => name !== "default");
      return viaStandIn(
        ...commonJsStandIn(statement, type === "reexport-star" ? allNames() : importedNames(statement), path, from),
      );
    }
    const source =
      TYPESCRIPT.test(from) &&
      !isEsModuleByName(from) &&
      !isBuiltinOrUrl(specifier) &&
      this.find(specifier, from, "import");
    const known = source && TYPESCRIPT.test(source) ? this.findExports(source, new Set()) : undefined;
    const names = importedNames(statement);
    const values = names.filter((name) => known?.includes(name) ?? true);
    const types = without(names, values);
    return types.length === 0
      ? statement + JSON.stringify(url)
      : viaStandIn(statement, typesStandIn(url, values, types));
  }

  /** The names that a file exports. Returns undefined if some may come from outside the user's ES modules. */
  private findExports(path: string | undefined, seen: Set<string>): string[] | undefined {
    const text = path && isUserCode(path) && this.esModule(path);
    if (!text) return undefined;
    if (seen.has(path)) return [];
    const parts = parse(text)[1].map((entry) =>
      entry.type === "reexport-all"
        ? this.findExports(this.find(entry.from, path, "import"), seen.add(path))
        : [entry.name],
    );
    return parts.every((names) => names !== undefined) ? parts.flat() : undefined;
  }

  /**
   * Translates ahead what the text may `require` or `import()` later, so that no task is charged for that. Computed
   * names cannot be found. A string that only looks like such a call does no harm.
   */
  private translateAhead(text: string, from: string): void {
    for (const [, call, specifier] of text.matchAll(/(require|\.import)\("([^"\\]+)"/g)) {
      if (isBuiltin(specifier)) continue;
      const path = this.find(specifier, from, call === "require" ? "require" : "import");
      if (path === undefined) continue;
      queueMicrotask(() =>
        attempt(() =>
          call === "require"
            ? !this.loadsUntranslated(path) && (this.resolveTarget(path, from).url ?? this.commonJs(path))
            : this.resolveTarget(specifier, from),
        ),
      );
    }
  }

  private esModule(path: string): string | undefined {
    if (!this.esModules.has(path)) this.esModules.set(path, asEsModule(path));
    return this.esModules.get(path);
  }

  private cachePath(key: string[], ending = ""): string {
    // Loading node:crypto would add a tenth to the start of every host.
    const bytes = Buffer.from(key.join("\0"));
    const halves = [1, 2].map((salt) => bytes.reduce((seed, byte) => deriveSeed(seed, byte + salt), salt).toString(16));
    return join(this.folder, halves.join("") + ending);
  }

  /** Returns the text that any host has stored under this key, or makes and stores it. */
  private cached(key: string[], make: () => string, source?: string): string {
    const file = this.cachePath(key, source && ".js");
    if (existsSync(file)) return readFileSync(file, "utf8");
    const text = make();
    this.write(file, text, source);
    return text;
  }

  /** Writes atomically, since another host may be writing the same file. */
  private write(file: string, text: string, source?: string): void {
    makeFolder(this.folder);
    if (source) attempt(() => symlinkSync(source, file + SOURCE_LINK));
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
  }
}
