// A package's files, as its format reads them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { tryTo } from "../../core/errors.ts";
import { isFile, isFolder } from "../../core/files.ts";
import { decodeSavedText } from "../../core/saved-encoding.ts";

export type Settings = Record<string, unknown>;

/** What its problem.yaml says, and with that how to read the rest. */
export interface Package {
  folder: string;
  settings: Settings;
  isLegacy: boolean;
}

export const isMap = (value: unknown): value is Settings =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const mapOf = (value: unknown): Settings => (isMap(value) ? value : {});

/** Every value is text, so that an unquoted 1.0 reaches a validator as it was written. */
function parseSettings(path: string, prepare: (text: string) => string): Settings {
  const read = (): unknown =>
    parse(prepare(decodeSavedText(readFileSync(path))), { schema: "failsafe", logLevel: "error", uniqueKeys: false });
  return isFile(path) ? mapOf(tryTo(`read ${path}`, read)) : {};
}

export function openPackage(folder: string): Package {
  const settings = parseSettings(join(folder, "problem.yaml"), (text) => text);
  return { folder, settings, isLegacy: (wordsOf(settings.problem_format_version)[0] ?? "legacy").startsWith("legacy") };
}

export function withConstants({ settings }: Package, text: string): string {
  const constants = mapOf(settings.constants);
  return text.replace(/\{\{([A-Za-z_]\w*)(?:\.(\w+))?}}/g, (whole, name, form = "value") => {
    const given = Object.hasOwn(constants, name) ? constants[name] : undefined;
    const value = isMap(given) ? given[form] : form === "value" && given;
    return typeof value === "string" ? value : whole;
  });
}

export function readSettings(pack: Package, path: string): Settings {
  return parseSettings(path, (text) => withConstants(pack, text));
}

/** A list has an item for each word. */
export function wordsOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(String);
  return typeof value !== "string" || /^(null|~)$/.test(value) ? [] : (value.match(/\S+/g) ?? []);
}

/** The format has a judge behave as if other names were not there. The legacy one only forbids them. `.c++` is its own. */
export function isVisible({ isLegacy }: Package, name: string): boolean {
  return isLegacy ? !/^[.-]/.test(name) : /^\w[\w.-]*(\.c\+\+)?$/.test(name);
}

export function namesIn(pack: Package, folder: string): string[] {
  const names = isFolder(folder) ? tryTo(`read ${folder}`, () => readdirSync(folder)) : [];
  return names.filter((name) => isVisible(pack, name)).sort();
}
