// What a package's data folder says besides its tests.

import { join } from "node:path";
import { SolvepoolError } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { isMap, isVisible, namesIn, type Package, readSettings, type Settings, wordsOf } from "./settings.ts";

export interface TestData {
  /** For each group, and for each input whose test has its own: the output validator's flags. */
  flags: Record<string, string[]>;
  /** Each file of settings, by its path in the package. */
  stated: [path: string, settings: Settings][];
  /** By the same keys: a solver's arguments. Undefined where no test has any. */
  args?: Record<string, string[]>;
  /** Whether a test has a folder of files that a solver is to find. */
  hasFiles: boolean;
}

const GROUP_FILES = ["testdata.yaml", "test_group.yaml"];
/** Ends loops of links. */
const DEEPEST = 8;
const FOR_VALIDATORS = /^(invalid|valid|bad)(_|$)/;

/** A map has `name` and `flags`, or the flags under a validator's name. There is only one validator. */
function flagsIn({ output_validator_args: args, output_validator_flags: flags }: Settings): string[] | undefined {
  const stated = args ?? flags;
  if (!isMap(stated)) return stated === undefined ? undefined : wordsOf(stated);
  return wordsOf("name" in stated || "flags" in stated ? stated.flags : Object.values(stated)[0]);
}

/** `path` is from the data folder. */
export function isTest(pack: Package, path: string): boolean {
  const steps = path.split("/");
  return path.endsWith(".in") && steps.every((step) => isVisible(pack, step) && !step.endsWith(".files"));
}

/** What a group hands down, and a test or a group below it may replace. */
type Inherited = Record<"flags" | "args", string[]>;

/** The package's own flags always come first. */
export function readTestData(pack: Package): TestData {
  const [data, args]: [TestData, Record<string, string[]>] = [{ flags: {}, stated: [], hasFiles: false }, {}];
  const packageFlags = flagsIn({ output_validator_flags: pack.settings.validator_flags }) ?? [];
  const visit = (steps: string[], fromAbove: Inherited): void => {
    const folder = join(pack.folder, "data", ...steps);
    const names = new Set(namesIn(pack, folder));
    const withFile = (inherited: Inherited, name: string): Inherited => {
      if (!names.has(name)) return inherited;
      const settings = readSettings(pack, join(folder, name));
      data.stated.push([["data", ...steps, name].join("/"), settings]);
      return {
        flags: flagsIn(settings) ?? inherited.flags,
        args: "args" in settings ? wordsOf(settings.args) : inherited.args,
      };
    };
    const note = (key: string, stated: Inherited): void => {
      [data.flags[key], args[key]] = [[...packageFlags, ...stated.flags], stated.args];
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
        const inner = namesIn(pack, path).find((other) => isFolder(join(path, other)));
        if (inner)
          throw new SolvepoolError(`${join(path, inner)}: solvepool gives a solver a test's files, and no folders`);
      } else if (steps.length > 0 || !FOR_VALIDATORS.test(name)) visit([...steps, name], group);
    }
  };
  visit([], { flags: [], args: [] });
  return Object.values(args).some((words) => words.length > 0) ? { ...data, args } : data;
}
