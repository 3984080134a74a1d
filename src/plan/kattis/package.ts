// A Kattis problem package, in the legacy format or the newer one.

import { basename, join, posix } from "node:path";
import { digest } from "../../core/digest.ts";
import { at, SolvepoolError } from "../../core/errors.ts";
import { isFolder } from "../../core/files.ts";
import { MIB } from "../../core/units.ts";
import { said } from "../../core/words.ts";
import { parseKattisFlags } from "../../engine/checkers/token-rules.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import { derivesTimeLimit, limitIn, obstacleTo, requireApplicable, scoringWarning, solverLimitsOf } from "./rules.ts";
import { mapOf, openPackage, type Package, wordsOf } from "./settings.ts";
import { isTest, readTestData, type TestData } from "./test-data.ts";
import { buildValidator, findValidator } from "./validator.ts";

const UNSUPPORTED_TYPES = ["interactive", "multi-pass", "submit-answer"];

/** The format's usual default. */
const VALIDATION_MS = 60_000;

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
  requireApplicable(pack, data);
  const passedBy = `the package's ${unused} is not used, since problem.yaml does not say "validation: custom"`;
  for (const flags of path ? [] : Object.values(data.flags))
    at(said(folder, unused && passedBy).join(": "), () => parseKattisFlags(flags));
  const limits = {
    timeoutMs: limitIn(pack, "validation_time", 1000) ?? VALIDATION_MS,
    memoryBytes: limitIn(pack, "validation_memory", MIB),
  };
  return {
    spec: {
      kind: "generic",
      id: basename(folder),
      kattisFlags: data.flags,
      kattisArgs: data.args,
      hasTestFiles: data.hasFiles || undefined,
      fingerprint: digest(JSON.stringify(data.flags), ...(data.args ? [JSON.stringify(data.args)] : [])),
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
    warnings: said(unused && passedBy),
    scoringWarning: scoringWarning(pack, data),
    limits: solverLimitsOf(pack),
    derivesTimeLimit: derivesTimeLimit(pack),
    obstacleTo: (solver) => obstacleTo(solver, pack, data, cwd),
    isTest: (inner) => isTest(pack, inner),
  };
}
