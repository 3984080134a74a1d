// The files that Node cannot load as they are, translated, in a folder that a run's module hosts share. The first host
// that needs a file translates it, so the others start as quickly as for plain JavaScript. They go one by one: a bundle
// would turn their constants into variables, and Node's loader hooks would add a thread to every process.

import { existsSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, dirname, extname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parse, type StaticImport } from "es-module-lexer/js";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import { isFile, makeFolder } from "../../core/files.ts";
import { deriveSeed } from "../../core/random.ts";
import { SOURCE_LINK } from "../observing/reads.ts";
import { packageFile } from "../package-files.ts";
import { isEsModule, isEsModuleByName, isForNodeAlone, isUsers, loadsAsItIs, TYPESCRIPT } from "./file-kinds.ts";
import { forCommonJs, forTypes, namesIn } from "./stand-ins.ts";
import { asCommonJs, asEsModule, findImported, type Request } from "./translate.ts";

/** What an import leads to: the URL of an ES module, or a file for `require`. */
export type Target = { url: string; path?: undefined } | { path: string; url?: undefined };

export class Translations {
  /** Undefined for CommonJS. */
  private readonly esModules = new Map<string, string | undefined>();

  constructor(readonly folder: string) {}

  /** A project that has not installed solvepool, as with a global install, gets this copy. */
  find(specifier: string, from: string, request: Request): string | undefined {
    const named = specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier.replace(/\?.*/s, "");
    const exact = resolve(dirname(from), named);
    // As in tsc, what it has left beside a source does not take that one's place.
    const candidates = TYPESCRIPT.test(from) ? [exact.replace(/\.([cm]?)js$/, ".$1ts"), exact, `${exact}.ts`] : [exact];
    const file = /^\.{0,2}\//.test(named) ? candidates.find(isFile) : undefined;
    if (file) return realpathSync(file);
    const other = request === "import" ? "require" : "import";
    const found = this.kept(
      [request, dirname(from), extname(from), named],
      () => findImported(named, from, request) ?? findImported(named, from, other) ?? "",
    );
    return found || (named === "solvepool" ? packageFile("dist/index.js") : undefined);
  }

  commonJs(path: string): string {
    const translate = (): string => {
      const text = asCommonJs(path);
      this.prepareCalled(text, path);
      return text;
    };
    return this.kept(["cjs", path], translate, path);
  }

  loadsAsItIs(path: string): boolean {
    if (!isUsers(path) || path.startsWith(this.folder)) return true;
    return (
      this.kept(["as it is", path], () => `${loadsAsItIs(path, (name, from) => this.find(name, from, "import"))}`) ===
      "true"
    );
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
    if (isForNodeAlone(specifier)) return { url: specifier };
    const path = this.find(specifier, from, "import");
    if (path === undefined)
      throw Object.assign(new SolvepoolError(`cannot find ${specifier}, which ${from} imports`), {
        code: "ERR_MODULE_NOT_FOUND",
      });
    const query = /\?.*/s.exec(specifier)?.[0] ?? "";
    if (this.loadsAsItIs(path)) return isEsModule(path) ? { url: pathToFileURL(path).href + query } : { path };
    const text = this.esModule(path);
    if (text === undefined) return { path };
    const file = this.fileFor(["esm", path], `-${basename(path).slice(-50)}.mjs`);
    if (!linked.has(path)) this.write(file, this.linkAll(text, path, linked.add(path)), path);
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

  private linkStatement(
    statement: string,
    { specifier, type }: StaticImport,
    from: string,
    linked: Set<string>,
  ): string {
    const { url, path } = this.link(specifier, from, linked);
    const through = (head: string, text: string): string => {
      const file = this.fileFor(["stand-in", text], `-${basename(specifier).slice(-50)}.mjs`);
      this.write(file, text);
      return head + JSON.stringify(pathToFileURL(file).href);
    };
    if (path !== undefined) {
      // Only running it tells all its names.
      const all = (): string[] => Object.keys(createRequire(from)(path) ?? {}).filter((name) => name !== "default");
      return through(...forCommonJs(statement, type === "reexport-star" ? all() : namesIn(statement), path, from));
    }
    const source =
      TYPESCRIPT.test(from) &&
      !isEsModuleByName(from) &&
      !isForNodeAlone(specifier) &&
      this.find(specifier, from, "import");
    const known = source && TYPESCRIPT.test(source) ? this.exportsOf(source, new Set()) : undefined;
    const [values, types] = [true, false].map((isValue) =>
      namesIn(statement).filter((name) => (known?.includes(name) ?? true) === isValue),
    );
    return types.length === 0 ? statement + JSON.stringify(url) : through(statement, forTypes(url, values, types));
  }

  /** Undefined where there may be more than the user's ES modules show. */
  private exportsOf(path: string | undefined, seen: Set<string>): string[] | undefined {
    const text = path && isUsers(path) && this.esModule(path);
    if (!text) return undefined;
    if (seen.has(path)) return [];
    const parts = parse(text)[1].map((own) =>
      own.type === "reexport-all" ? this.exportsOf(this.find(own.from, path, "import"), seen.add(path)) : [own.name],
    );
    return parts.every((names) => names !== undefined) ? parts.flat() : undefined;
  }

  /**
   * What a task requires or imports later would else be translated in its time, as a computed name still is. A string
   * that only looks like such a call does no harm.
   */
  private prepareCalled(text: string, from: string): void {
    for (const [, call, specifier] of text.matchAll(/(require|\.import)\("([^"\\]+)"/g)) {
      if (isBuiltin(specifier)) continue;
      const path = this.find(specifier, from, call === "require" ? "require" : "import");
      if (path === undefined) continue;
      queueMicrotask(() =>
        attempt(() =>
          call === "require"
            ? !this.loadsAsItIs(path) && (this.targetOf(path, from).url ?? this.commonJs(path))
            : this.targetOf(specifier, from),
        ),
      );
    }
  }

  private esModule(path: string): string | undefined {
    if (!this.esModules.has(path)) this.esModules.set(path, asEsModule(path));
    return this.esModules.get(path);
  }

  private fileFor(key: string[], ending = ""): string {
    // Loading node:crypto would add a tenth to the start of every host.
    const bytes = Buffer.from(key.join("\0"));
    const halves = [1, 2].map((salt) => bytes.reduce((seed, byte) => deriveSeed(seed, byte + salt), salt).toString(16));
    return join(this.folder, halves.join("") + ending);
  }

  private kept(key: string[], make: () => string, source?: string): string {
    const file = this.fileFor(key, source && ".js");
    if (existsSync(file)) return readFileSync(file, "utf8");
    const text = make();
    this.write(file, text, source);
    return text;
  }

  /** Whole or not at all, while another host may be doing the same. */
  private write(file: string, text: string, source?: string): void {
    makeFolder(this.folder);
    if (source) attempt(() => symlinkSync(source, file + SOURCE_LINK));
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
  }
}
