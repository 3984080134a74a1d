// What a package holds that could change a verdict, and that solvepool does not apply. Each gets a warning.

import { join } from "node:path";
import { textOf } from "../../core/files.ts";
import { numberIn } from "../../core/numbers.ts";
import { type Limits, limitsOf } from "../../core/options.ts";
import { formatDuration, formatSize, MIB } from "../../core/units.ts";
import { listed, said, shortened } from "../../core/words.ts";
import { mapOf, namesIn, type Package, type Settings, wordsOf } from "./settings.ts";
import type { TestData } from "./test-data.ts";

// These keys are applied, have a warning of their own, or cannot change a verdict. Any other is named.
const PROBLEM_KEYS = `problem_format_version type name uuid version credits author source source_url license rights_owner
  embargo_until embargo-until keywords limits validation validator_flags grading scoring constants languages
  allow_file_writing`;
const LIMIT_KEYS = `time_limit time_multiplier time_multipliers time_safety_margin time_resolution time_for_AC_submissions
  memory output validation_time validation_memory validation_output`;
const SCORING_KEYS =
  "accept_score reject_score range max_score score_aggregation scoring grading grader_flags require_pass";
const TEST_KEYS = `${SCORING_KEYS} on_reject args output_validator_args output_validator_flags input_validator_args
  input_validator_flags input_visualizer_args output_visualizer_args full_feedback hint description`;

const keysOf = (settings: Settings, among: string, areAmong: boolean): string[] =>
  Object.keys(settings).filter((key) => wordsOf(among).includes(key) === areAmong);

export function limitIn({ settings }: Package, key: string, unit: number): number | undefined {
  const value = numberIn(wordsOf(mapOf(settings.limits)[key])[0]) ?? 0;
  return value > 0 ? Math.round(value * unit) : undefined;
}

/** Before the format had a key for it, tools kept it in files of their own. */
function timeLimitOf(pack: Package): number | undefined {
  const inIni = /^\s*timelimit\s*=\s*["']?([\d.]+)/m.exec(textOf(join(pack.folder, "domjudge-problem.ini")))?.[1];
  const seconds = numberIn(textOf(join(pack.folder, ".timelimit"))) ?? numberIn(inIni);
  return limitIn(pack, "time_limit", 1000) ?? (seconds ? Math.round(1000 * seconds) : undefined);
}

export function limitWarnings(pack: Package, given: Partial<Limits>): string[] {
  const stated = [
    ["time", "timeoutMs", timeLimitOf(pack), (ms: number) => `--timeout ${ms / 1000}s`],
    ["memory", "memoryBytes", limitIn(pack, "memory", MIB), (bytes: number) => `--memory ${bytes / MIB}MB`],
    ["output", "outputBytes", limitIn(pack, "output", MIB), (bytes: number) => `--output-limit ${bytes / MIB}MB`],
  ] as const;
  const limits = limitsOf(given);
  const warnings = stated.flatMap(([kind, key, value, flagFor]) => {
    const format = kind === "time" ? formatDuration : formatSize;
    if (value === undefined || value === limits[key] || (kind === "time" && value === limits.cpuLimitMs)) return [];
    return `the package's ${kind} limit is ${format(value)}, and this run has ${format(limits[key])}; to apply it, give ${flagFor(value)}`;
  });
  const isDerived =
    Object.keys(mapOf(pack.settings.limits)).some((key) => key.startsWith("time_")) ||
    namesIn(pack, join(pack.folder, "submissions/accepted")).length > 0;
  if (isDerived && stated[0][2] === undefined && (given.timeoutMs ?? given.cpuLimitMs) === undefined) {
    warnings.push(
      "a judge derives the time limit from the package's accepted submissions; give the contest's with --timeout",
    );
  }
  return warnings;
}

export function scoringWarning(pack: Package, { stated }: TestData): string | undefined {
  const hasGrader = namesIn(pack, join(pack.folder, "graders")).length > 0;
  const isGraded = stated.some(([, settings]) => keysOf(settings, SCORING_KEYS, true).length > 0);
  if (!hasGrader && !isGraded && !wordsOf(pack.settings.type).includes("scoring")) return undefined;
  const rules = hasGrader ? "own grader is" : "grader, with the scores of its test groups, is";
  return `the package's ${rules} not applied, nor is score_multiplier.txt: a score is what the validator wrote to score.txt for one test`;
}

export function unappliedWarnings(pack: Package, { stated, fileFolders, unread }: TestData): string[] {
  const { folder, settings } = pack;
  const has = (name: string): boolean => namesIn(pack, join(folder, name)).length > 0;
  const withArguments = stated.find(([, own]) => wordsOf(own.args).length > 0)?.[0];
  const languages = wordsOf(settings.languages).filter((language) => language !== "all");
  const validation = Object.entries(mapOf(settings.validation)).filter(([, value]) => value === "true");
  const others = new Set([
    ...keysOf(settings, PROBLEM_KEYS, false),
    ...keysOf(mapOf(settings.limits), LIMIT_KEYS, false).map((key) => `limits.${key}`),
    ...(textOf(join(folder, "domjudge-problem.ini")).match(/^special_\w+/gm) ?? []),
    ...validation.map(([key]) => `validation.${key}`),
    ...stated.flatMap(([, own]) => keysOf(own, TEST_KEYS, false)),
  ]);
  return said(
    unread.length > 0 && `a test's own settings are left out: ${unread[0]}`,
    withArguments && `the package's args, as in ${withArguments}, are not passed to solvers, so a right one may fail`,
    fileFolders.length > 0 &&
      `solvers do not get the package's files in ${fileFolders[0]}/ and the like, so a right one may fail`,
    has("include") && "the package's include/ is not added to solvers, so a right one may fail",
    has("static_validator") && "the package's static_validator/ is not run, so a solver's source is not judged",
    languages.length > 0 && `the package allows only the languages ${listed(languages)}, which is not checked`,
    settings.allow_file_writing === "false" &&
      "the package's allow_file_writing is not applied: solvers can write files",
    others.size > 0 && `solvepool does not apply the package's ${shortened(listed([...others]), 300)}`,
  );
}
