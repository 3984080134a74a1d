// Loads a Kattis problem package, in the legacy format or the newer one. Whatever the package states that could change
// a verdict is either applied or refused.

import { basename, extname, join, posix, resolve } from "node:path";
import { digest } from "../../core/digest.ts";
import { SolvepoolError, withErrorPlace } from "../../core/errors.ts";
import { isFolder, readTextOrEmpty, tryStat } from "../../core/files.ts";
import { without } from "../../core/lists.ts";
import { parseDecimal } from "../../core/numbers.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import { compact, listed, listedBriefly } from "../../core/words.ts";
import { parseKattisFlags } from "../../engine/checkers/token-rules.ts";
import type { SolverSpec } from "../../engine/protocol.ts";
import type { ChosenProblem } from "../chosen-problem.ts";
import {
  asMap,
  asWords,
  isTest,
  openPackage,
  type Package,
  readTestData,
  type Settings,
  type TestData,
  visibleNamesIn,
} from "./settings.ts";
import { buildValidator, findValidator } from "./validator.ts";

// These keys are applied, or cannot change a test's verdict.
const PROBLEM_KEYS = `problem_format_version type name uuid version credits author source source_url license rights_owner
  embargo_until embargo-until keywords limits validation validator_flags grading scoring constants languages
  allow_file_writing verified`;
const LIMIT_KEYS = `time_limit time_multiplier time_multipliers time_safety_margin time_resolution time_for_AC_submissions
  memory output validation_time validation_memory validation_output code compilation_time compilation_memory`;
const SCORING_KEYS =
  "accept_score reject_score range max_score score_aggregation scoring grading grader_flags require_pass";
const TEST_KEYS = `${SCORING_KEYS} on_reject args output_validator_args output_validator_flags input_validator_args
  input_validator_flags input_visualizer_args output_visualizer_args full_feedback hint description`;

/** The extensions of each language, by the code that packages use for it. */
const LANGUAGE_EXTENSIONS: Record<string, RegExp> = {
  c: /\.c$/,
  cpp: /\.(cpp|cc|cxx|c\+\+|C)$/,
  go: /\.go$/,
  java: /\.java$/,
  javascript: /\.[cm]?js$/,
  python2: /\.py$/,
  python3: /\.py3?$/,
  rust: /\.rs$/,
  typescript: /\.[cm]?ts$/,
};

const keysOutside = (settings: Settings, known: string): string[] => without(Object.keys(settings), asWords(known));

const hasFolder = (pack: Package, name: string): boolean => visibleNamesIn(pack, join(pack.folder, name)).length > 0;

/** Reads a limit from problem.yaml, and multiplies it by `unit`. */
function limitIn({ settings, folder }: Package, key: string, unit: number): number | undefined {
  const [written] = asWords(asMap(settings.limits)[key]);
  if (written === undefined) return undefined;
  const value = parseDecimal(written) ?? 0;
  if (value > 0) return Math.round(value * unit);
  throw new SolvepoolError(`${join(folder, "problem.yaml")}: limits.${key} must be a positive number, not ${written}`);
}

/** Reads the limits for solvers. Before the format had a key for the time limit, tools kept it in separate files. */
function readSolverLimits(pack: Package): Partial<Limits> {
  const inIni = /^\s*timelimit\s*=\s*["']?([\d.]+)/m.exec(
    readTextOrEmpty(join(pack.folder, "domjudge-problem.ini")),
  )?.[1];
  const seconds = parseDecimal(readTextOrEmpty(join(pack.folder, ".timelimit"))) ?? parseDecimal(inIni);
  return {
    timeoutMs: limitIn(pack, "time_limit", 1000) ?? (seconds ? Math.round(1000 * seconds) : undefined),
    memoryBytes: limitIn(pack, "memory", MIB),
    outputBytes: limitIn(pack, "output", MIB),
  };
}

/** Whether a judge would derive the time limit from the times of the accepted submissions. */
const derivesTimeLimit = (pack: Package): boolean =>
  Object.keys(asMap(pack.settings.limits)).some((key) => key.startsWith("time_")) ||
  hasFolder(pack, "submissions/accepted");

function scoringWarning(pack: Package, { stated }: TestData): string | undefined {
  const isGraded = stated.some(([, settings]) => asWords(SCORING_KEYS).some((key) => Object.hasOwn(settings, key)));
  if (!hasFolder(pack, "graders") && !isGraded && !asWords(pack.settings.type).includes("scoring")) return undefined;
  return "the package's grader is not applied, so there is no total score: a score is what the validator wrote to score.txt for one test";
}

/** Refuses a package with settings that solvepool does not know, since they could change a verdict. */
function requireApplicable({ folder, settings }: Package, { stated }: TestData): void {
  const validation = Object.entries(asMap(settings.validation)).filter(
    ([key, value]) => value === "true" && key !== "interactive",
  );
  const unknown = [
    ...keysOutside(settings, PROBLEM_KEYS),
    ...keysOutside(asMap(settings.limits), LIMIT_KEYS).map((key) => `limits.${key}`),
    ...validation.map(([key]) => `validation.${key}`),
    ...(readTextOrEmpty(join(folder, "domjudge-problem.ini")).match(/^special_\w+/gm) ?? []),
    ...stated.flatMap(([path, inner]) => keysOutside(inner, TEST_KEYS).map((key) => `${key} in ${path}`)),
  ];
  if (unknown.length > 0)
    throw new SolvepoolError(
      `${folder}: solvepool cannot apply ${listedBriefly(unknown)}; remove what no verdict depends on`,
    );
}

/** Says why a judge would run or judge this solver differently from solvepool, if it would. */
function obstacleTo(solver: SolverSpec, pack: Package, { args, hasFiles }: TestData, cwd: string): string | undefined {
  const languages = asWords(pack.settings.languages);
  const choice = solver.kind === "program" ? solver.choice : undefined;
  let source: string | undefined;
  if (solver.kind === "module") source = solver.path;
  else if (choice && "solver" in choice) source = choice.solver;
  const isAllowed = (code: string): boolean => code === "all" || LANGUAGE_EXTENSIONS[code]?.test(`${source}`);
  const [cause] = compact(
    (args || hasFiles) &&
      solver.kind !== "program" &&
      "its tests give a solver arguments or files, which only a program can take",
    hasFolder(pack, "include") &&
      source !== undefined &&
      "solvepool cannot add its include/ to a solver; build that with those files, and give it with --cmd",
    source !== undefined &&
      (tryStat(resolve(cwd, source))?.size ?? 0) > (limitIn(pack, "code", 1024) ?? Number.POSITIVE_INFINITY) &&
      `${source} is over its limit on code; --cmd runs any program`,
    hasFolder(pack, "static_validator") &&
      "solvepool cannot run its static_validator/; to do without, remove that folder",
    languages.length > 0 &&
      source !== undefined &&
      !languages.some(isAllowed) &&
      `it allows only ${listed(languages)}, and no ${extname(source)} file; --cmd runs any program`,
  );
  return cause && `${pack.folder}: ${cause}`;
}

const UNSUPPORTED_TYPES = ["multi-pass", "submit-answer"];

/** A validator's time limit where the package gives none, as the format suggests. */
const VALIDATION_MS = 60_000;

/**
 * The groups in which the validator must score what it accepts. In the newer format, a test with a maximum score gets
 * that score unless the validator says otherwise, so only unbounded groups need one.
 */
function scoredGroups({ settings, isLegacy }: Package, { stated, flags }: TestData): string[] | undefined {
  if (isLegacy) return asWords(settings.validation).includes("score") ? Object.keys(flags) : undefined;
  const maxima = new Map<string, string>();
  for (const [path, groupSettings] of stated) {
    const [maximum] = asWords(groupSettings.max_score);
    if (maximum) maxima.set(posix.dirname(path), maximum);
  }
  const maximumAt = (path: string): string | undefined =>
    path === "data" ? undefined : (maxima.get(path) ?? maximumAt(posix.dirname(path)));
  const groups = Object.keys(flags).filter((group) => maximumAt(posix.join("data", group)) === "unbounded");
  return groups.length > 0 ? groups : undefined;
}

export async function loadKattisPackage(folder: string, cwd: string): Promise<ChosenProblem> {
  if (!isFolder(join(folder, "data")))
    throw new SolvepoolError(`${folder} is not a Kattis problem package: it has no data folder`);
  const pack = openPackage(folder);
  const { type, validation, scoring, grading } = pack.settings;
  const types = [...asWords(type), ...asWords(validation)];
  const isInteractive = types.includes("interactive") || asMap(validation).interactive === "true";
  const unsupported = types.find((word) => UNSUPPORTED_TYPES.includes(word));
  if (unsupported) throw new SolvepoolError(`${folder}: ${unsupported} problems are not supported`);

  const data = readTestData(pack);
  const { path, unused } = findValidator(pack);
  requireApplicable(pack, data);
  if (isInteractive && !path)
    throw new SolvepoolError(`${folder} is interactive, and has no output validator to talk to a solver`);
  const unusedWarning = `the package's ${unused} is not used, since problem.yaml does not say "validation: custom"`;
  // Without a validator, the flags go to the token comparison, so bad ones are refused before the run.
  for (const flags of path ? [] : Object.values(data.flags))
    withErrorPlace(compact(folder, unused && unusedWarning).join(": "), () => parseKattisFlags(flags));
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
    [isInteractive ? "interactor" : "checker"]: path
      ? {
          protocol: "kattis",
          limits,
          scoredGroups: scoredGroups(pack, data),
          ...(await buildValidator(pack, path, cwd)),
        }
      : undefined,
    packageFolder: folder,
    direction: asMap(scoring ?? grading).objective === "min" ? "min" : "max",
    warnings: compact(unused && unusedWarning),
    scoringWarning: scoringWarning(pack, data),
    limits: readSolverLimits(pack),
    derivesTimeLimit: derivesTimeLimit(pack),
    obstacleTo: (solver) => obstacleTo(solver, pack, data, cwd),
    isTest: (inner) => isTest(pack, inner),
  };
}
