// What a package states besides its validator. Whatever could change a verdict is applied, or refused.

import { extname, join, resolve } from "node:path";
import { SolvepoolError } from "../../core/errors.ts";
import { statOf, textOf } from "../../core/files.ts";
import { numberIn } from "../../core/numbers.ts";
import type { Limits } from "../../core/options.ts";
import { MIB } from "../../core/units.ts";
import { listed, said, someOf } from "../../core/words.ts";
import type { SolverSpec } from "../../engine/protocol.ts";
import { mapOf, namesIn, type Package, type Settings, wordsOf } from "./settings.ts";
import type { TestData } from "./test-data.ts";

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

/** By the package's codes. */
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

const keysOf = (settings: Settings, among: string, areAmong: boolean): string[] =>
  Object.keys(settings).filter((key) => wordsOf(among).includes(key) === areAmong);

const hasFolder = (pack: Package, name: string): boolean => namesIn(pack, join(pack.folder, name)).length > 0;

export function limitIn({ settings, folder }: Package, key: string, unit: number): number | undefined {
  const [written] = wordsOf(mapOf(settings.limits)[key]);
  const value = numberIn(written) ?? 0;
  if (written === undefined || value > 0) return value > 0 ? Math.round(value * unit) : undefined;
  throw new SolvepoolError(`${join(folder, "problem.yaml")}: limits.${key} must be a positive number, not ${written}`);
}

/** Before the format had a key for the time, tools kept it in files of their own. */
export function solverLimitsOf(pack: Package): Partial<Limits> {
  const inIni = /^\s*timelimit\s*=\s*["']?([\d.]+)/m.exec(textOf(join(pack.folder, "domjudge-problem.ini")))?.[1];
  const seconds = numberIn(textOf(join(pack.folder, ".timelimit"))) ?? numberIn(inIni);
  return {
    timeoutMs: limitIn(pack, "time_limit", 1000) ?? (seconds ? Math.round(1000 * seconds) : undefined),
    memoryBytes: limitIn(pack, "memory", MIB),
    outputBytes: limitIn(pack, "output", MIB),
  };
}

/** A judge derives it from the times of the accepted submissions. */
export const derivesTimeLimit = (pack: Package): boolean =>
  Object.keys(mapOf(pack.settings.limits)).some((key) => key.startsWith("time_")) ||
  hasFolder(pack, "submissions/accepted");

export function scoringWarning(pack: Package, { stated }: TestData): string | undefined {
  const isGraded = stated.some(([, settings]) => keysOf(settings, SCORING_KEYS, true).length > 0);
  if (!hasFolder(pack, "graders") && !isGraded && !wordsOf(pack.settings.type).includes("scoring")) return undefined;
  return "the package's grader is not applied, so there is no total score: a score is what the validator wrote to score.txt for one test";
}

export function requireApplicable({ folder, settings }: Package, { stated }: TestData): void {
  const validation = Object.entries(mapOf(settings.validation)).filter(([, value]) => value === "true");
  const unknown = [
    ...keysOf(settings, PROBLEM_KEYS, false),
    ...keysOf(mapOf(settings.limits), LIMIT_KEYS, false).map((key) => `limits.${key}`),
    ...validation.map(([key]) => `validation.${key}`),
    ...(textOf(join(folder, "domjudge-problem.ini")).match(/^special_\w+/gm) ?? []),
    ...stated.flatMap(([path, inner]) => keysOf(inner, TEST_KEYS, false).map((key) => `${key} in ${path}`)),
  ];
  if (unknown.length > 0)
    throw new SolvepoolError(`${folder}: solvepool cannot apply ${someOf(unknown)}; remove what no verdict depends on`);
}

/** Why a judge would run or judge this solver otherwise than solvepool can. */
export function obstacleTo(
  solver: SolverSpec,
  pack: Package,
  { args, hasFiles }: TestData,
  cwd: string,
): string | undefined {
  const languages = wordsOf(pack.settings.languages);
  const choice = solver.kind === "program" ? solver.choice : undefined;
  const source = solver.kind === "module" ? solver.path : choice && "solver" in choice ? choice.solver : undefined;
  const isAllowed = (code: string): boolean => code === "all" || LANGUAGE_EXTENSIONS[code]?.test(`${source}`);
  const [cause] = said(
    (args || hasFiles) &&
      solver.kind !== "program" &&
      "its tests give a solver arguments or files, which only a program can take",
    hasFolder(pack, "include") &&
      source !== undefined &&
      "solvepool cannot add its include/ to a solver; build that with those files, and give it with --cmd",
    source !== undefined &&
      (statOf(resolve(cwd, source))?.size ?? 0) > (limitIn(pack, "code", 1024) ?? Number.POSITIVE_INFINITY) &&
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
