// A Kattis problem package, in the legacy format or the newer one.

import { basename, join, posix } from "node:path";
import { messageOf, SolvepoolError } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { MIB } from "../../core/units.ts";
import { parseKattisFlags } from "../../engine/checkers/token-rules.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import { digest } from "../fingerprint.ts";
import { mapOf, openPackage, type Package, wordsOf } from "./settings.ts";
import { isTest, readTestData, type TestData } from "./test-data.ts";
import { limitIn, limitWarnings, scoringWarning, unappliedWarnings } from "./unapplied.ts";
import { buildValidator, findValidator } from "./validator.ts";

const UNSUPPORTED_TYPES = ["interactive", "multi-pass", "submit-answer"];

/** The format's usual default. */
const VALIDATION_MS = 60_000;

/** Flags that the default validator lacks are refused, but not where they may be meant for an unused one, or for one test. */
function withoutStrayFlags(folder: string, { flags }: TestData, hasUnusedValidator: boolean): string[] {
  const warnings = new Set<string>();
  for (const [place, given] of Object.entries(flags)) {
    const kept: string[] = [];
    for (let at = 0; at < given.length; ) {
      const flag = given.slice(at, at + (/^float_\w*tolerance$/.test(given[at]) ? 2 : 1));
      at += flag.length;
      try {
        parseKattisFlags(flag);
        kept.push(...flag);
      } catch (error) {
        if (!hasUnusedValidator && !place.endsWith(".in")) throw new SolvepoolError(`${folder}: ${messageOf(error)}`);
        warnings.add(`a flag of the package is left out: ${messageOf(error)}`);
      }
    }
    flags[place] = kept;
  }
  return [...warnings].slice(0, 5);
}

/**
 * The groups in which the validator must score what it accepts. In the newer format, a test with a maximum gets all of
 * that unless the validator says otherwise.
 */
function scoredGroups({ settings, isLegacy }: Package, { stated, flags }: TestData): string[] | undefined {
  if (isLegacy) return wordsOf(settings.validation).includes("score") ? Object.keys(flags) : undefined;
  const maxima = new Map(
    stated.map(([path, own]) => [posix.dirname(path), wordsOf(own.max_score)[0]]).filter(([, maximum]) => maximum) as [
      string,
      string,
    ][],
  );
  const maximumAt = (path: string): string | undefined =>
    path === "data" ? undefined : (maxima.get(path) ?? maximumAt(posix.dirname(path)));
  const groups = Object.keys(flags).filter((group) => maximumAt(posix.join("data", group)) === "unbounded");
  return groups.length > 0 ? groups : undefined;
}

export async function loadKattisPackage(folder: string, cwd: string): Promise<ChosenProblem> {
  if (!isFolder(join(folder, "data")))
    throw new SolvepoolError(`${folder} is no Kattis problem package: it has no data folder`);
  const pack = openPackage(folder);
  const { type, validation, scoring, grading } = pack.settings;
  const unsupported = [...wordsOf(type), ...wordsOf(validation)].find((word) => UNSUPPORTED_TYPES.includes(word));
  if (unsupported) throw new SolvepoolError(`${folder}: ${unsupported} problems are not supported`);

  const data = readTestData(pack);
  const { path, unused } = findValidator(pack);
  const dropped = path ? [] : withoutStrayFlags(folder, data, unused !== undefined);
  const limits = {
    timeoutMs: limitIn(pack, "validation_time", 1000) ?? VALIDATION_MS,
    memoryBytes: limitIn(pack, "validation_memory", MIB),
  };
  const passedBy = `the package's ${unused} is not used, since problem.yaml does not say "validation: custom"`;
  return {
    spec: {
      kind: "generic",
      id: basename(folder),
      kattisFlags: data.flags,
      fingerprint: digest(JSON.stringify(data.flags)),
    },
    checker: path
      ? {
          protocol: "kattis",
          limits,
          scoredGroups: scoredGroups(pack, data),
          ...(await buildValidator(pack, path, cwd)),
        }
      : undefined,
    packageFolder: folder,
    direction: mapOf(scoring ?? grading).objective === "min" ? "min" : "max",
    warnings: [...(unused ? [passedBy] : []), ...dropped, ...unappliedWarnings(pack, data)],
    scoringWarning: scoringWarning(pack, data),
    limitWarnings: (given) => limitWarnings(pack, given),
    isTest: (inner) => isTest(pack, inner),
  };
}
