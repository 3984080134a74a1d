// Reads a Kattis package's settings: problem.yaml, and the YAML files of the groups and tests in its data folder.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import { isFile, isFolder } from "../../core/files.ts";
import { decodeSavedText } from "../../core/saved-encoding.ts";

export type Settings = Record<string, unknown>;

/** A package's folder and its problem.yaml, which says how to read the rest. */
export interface Package {
  folder: string;
  settings: Settings;
  isLegacy: boolean;
}

const isMap = (value: unknown): value is Settings =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asMap = (value: unknown): Settings => (isMap(value) ? value : {});

/** Reads every value as text, so that an unquoted 1.0 reaches a validator as it was written. */
function parseSettings(path: string, prepare: (text: string) => string): Settings {
  const read = (): unknown =>
    parse(prepare(decodeSavedText(readFileSync(path))), { schema: "failsafe", logLevel: "error", uniqueKeys: false });
  return isFile(path) ? asMap(tryTo(`read ${path}`, read)) : {};
}

export function openPackage(folder: string): Package {
  const settings = parseSettings(join(folder, "problem.yaml"), (text) => text);
  return { folder, settings, isLegacy: (asWords(settings.problem_format_version)[0] ?? "legacy").startsWith("legacy") };
}

/** Replaces each `{{name}}` and `{{name.form}}` with the package's constant. */
export function withConstants({ settings }: Package, text: string): string {
  const constants = asMap(settings.constants);
  return text.replace(/\{\{([A-Za-z_]\w*)(?:\.(\w+))?}}/g, (whole, name, form = "value") => {
    const given = Object.hasOwn(constants, name) ? constants[name] : undefined;
    const value = isMap(given) ? given[form] : form === "value" && given;
    return typeof value === "string" ? value : whole;
  });
}

function readSettings(pack: Package, path: string): Settings {
  return parseSettings(path, (text) => withConstants(pack, text));
}

/** A setting as words: the items of a list, or a text split at blanks. */
export function asWords(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(String);
  return typeof value !== "string" || /^(null|~)$/.test(value) ? [] : (value.match(/\S+/g) ?? []);
}

/**
 * Whether a judge sees a file of that name. The newer format hides names that it does not allow, though it uses `.c++`
 * itself. The legacy format only forbids them, so there just a leading dot or dash hides a file.
 */
function isVisible({ isLegacy }: Package, name: string): boolean {
  return isLegacy ? !/^[.-]/.test(name) : /^\w[\w.-]*(\.c\+\+)?$/.test(name);
}

export function visibleNamesIn(pack: Package, folder: string): string[] {
  const names = isFolder(folder) ? tryTo(`read ${folder}`, () => readdirSync(folder)) : [];
  return names.filter((name) => isVisible(pack, name)).sort();
}

export interface TestData {
  /** The output validator's flags, by group, and by input where a test has flags of its own. */
  flags: Record<string, string[]>;
  /** Each file of settings, by its path in the package. */
  stated: [path: string, settings: Settings][];
  /** A solver's arguments, by the same keys as `flags`. Undefined if no test has any. */
  args?: Record<string, string[]>;
  /** Whether a test has a folder of files that a solver is to find. */
  hasFiles: boolean;
}

const GROUP_FILES = ["testdata.yaml", "test_group.yaml"];
/** The greatest depth of groups, which ends loops of links. */
const DEEPEST = 8;
/** Matches the top folders whose data is for testing validators, and holds no tests. */
const FOR_VALIDATORS = /^(invalid|valid|bad)(_|$)/;

/** Flags may be given as a map with `name` and `flags`, or under a validator's name. There is only one validator. */
function validatorFlagsIn({
  output_validator_args: args,
  output_validator_flags: flags,
}: Settings): string[] | undefined {
  const stated = args ?? flags;
  if (!isMap(stated)) return stated === undefined ? undefined : asWords(stated);
  return asWords("name" in stated || "flags" in stated ? stated.flags : Object.values(stated)[0]);
}

/** Whether a file is a test, given its path from the data folder. */
export function isTest(pack: Package, path: string): boolean {
  const steps = path.split("/");
  return path.endsWith(".in") && steps.every((step) => isVisible(pack, step) && !step.endsWith(".files"));
}

/** What a group hands down, and a test or a group below it may replace. */
type Inherited = Record<"flags" | "args", string[]>;

/** Collects the settings of the groups and tests in the data folder. The flags of problem.yaml come first. */
export function readTestData(pack: Package): TestData {
  const data: TestData = { flags: {}, stated: [], hasFiles: false };
  const args: Record<string, string[]> = {};
  const packageFlags = validatorFlagsIn({ output_validator_flags: pack.settings.validator_flags }) ?? [];
  const visit = (steps: string[], fromAbove: Inherited): void => {
    const folder = join(pack.folder, "data", ...steps);
    const names = new Set(visibleNamesIn(pack, folder));
    const withFile = (inherited: Inherited, name: string): Inherited => {
      if (!names.has(name)) return inherited;
      const settings = readSettings(pack, join(folder, name));
      data.stated.push([["data", ...steps, name].join("/"), settings]);
      return {
        flags: validatorFlagsIn(settings) ?? inherited.flags,
        args: "args" in settings ? asWords(settings.args) : inherited.args,
      };
    };
    const note = (key: string, stated: Inherited): void => {
      data.flags[key] = [...packageFlags, ...stated.flags];
      args[key] = stated.args;
    };
    const group = GROUP_FILES.reduce(withFile, fromAbove);
    note(steps.join("/"), group);
    for (const name of names) {
      const path = join(folder, name);
      if (name.endsWith(".in")) {
        const test = withFile(group, name.replace(/in$/, "yaml"));
        if (test.flags !== group.flags || test.args !== group.args) note([...steps, name].join("/"), test);
      } else if (name.endsWith(".ans") || steps.length >= DEEPEST || !isFolder(path)) continue;
      else if (name.endsWith(".files")) {
        data.hasFiles = true;
        const inner = visibleNamesIn(pack, path).find((entry) => isFolder(join(path, entry)));
        if (inner)
          throw new SolvepoolError(`${join(path, inner)}: solvepool gives a solver a test's files, and no folders`);
      } else if (steps.length > 0 || !FOR_VALIDATORS.test(name)) visit([...steps, name], group);
    }
  };
  visit([], { flags: [], args: [] });
  return Object.values(args).some((words) => words.length > 0) ? { ...data, args } : data;
}
