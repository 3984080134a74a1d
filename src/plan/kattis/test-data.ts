// What a package's data folder says besides its tests.
import { join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { isMap, isVisible, namesIn, type Package, readSettings, type Settings, wordsOf } from "./settings.ts";

export interface TestData {
  /** For each group, and for each input whose test has its own: the output validator's flags. */
  flags: Record<string, string[]>;
  /** Each file of settings, by its path in the package. */
  stated: [path: string, settings: Settings][];
  /** The folders of files that a solver is to find. */
  fileFolders: string[];
  /** Why a test's own settings are missing. */
  unread: string[];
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

/** A test or a group without flags of its own has those of the group above. The package's own always come first. */
export function readTestData(pack: Package): TestData {
  const data: TestData = { flags: {}, stated: [], fileFolders: [], unread: [] };
  const packageFlags = flagsIn({ output_validator_flags: pack.settings.validator_flags }) ?? [];
  const visit = (steps: string[], inherited: string[]): void => {
    const folder = join(pack.folder, "data", ...steps);
    const names = new Set(namesIn(pack, folder));
    const read = (name: string): string[] | undefined => {
      if (!names.has(name)) return undefined;
      const settings = readSettings(pack, join(folder, name));
      if (!FOR_VALIDATORS.test(steps[0] ?? "")) data.stated.push([["data", ...steps, name].join("/"), settings]);
      return flagsIn(settings);
    };
    const own = GROUP_FILES.map(read).findLast(Boolean) ?? inherited;
    data.flags[steps.join("/")] = [...packageFlags, ...own];
    for (const name of names) {
      if (name.endsWith(".in")) {
        try {
          const flags = read(name.replace(/in$/, "yaml"));
          if (flags) data.flags[[...steps, name].join("/")] = [...packageFlags, ...flags];
        } catch (error) {
          data.unread.push(messageOf(error).split("\n")[0]);
        }
      } else if (name.endsWith(".ans") || steps.length >= DEEPEST || !isFolder(join(folder, name))) continue;
      else if (name.endsWith(".files")) data.fileFolders.push(["data", ...steps, name].join("/"));
      else visit([...steps, name], own);
    }
  };
  visit([], []);
  return data;
}
