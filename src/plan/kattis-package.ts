// A Kattis problem package, in the legacy format or the newer one: its data, its flags and its output validator.
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { decodeSavedText } from "../core/bytes.ts";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import type { Direction } from "../core/verdict.ts";
import { parseKattisFlags } from "../engine/checkers/tokens.ts";
import type { CheckerSpec, ProblemSpec } from "../engine/protocol.ts";
import { runBuildStep } from "./build-step.ts";
import { cacheFolder } from "./cache.ts";
import { programFromSources } from "./compile.ts";
import { digest, fingerprintOf } from "./fingerprint.ts";
import { isSourceFile } from "./languages.ts";
import type { Program } from "./programs.ts";

const UNSUPPORTED_TYPES = ["interactive", "multi-pass", "submit-answer"];

function readYaml(path: string): Record<string, unknown> {
  return isFile(path) ? (tryTo(`read ${path}`, () => parse(decodeSavedText(readFileSync(path)))) ?? {}) : {};
}

function wordsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.map(String) : (String(value ?? "").match(/\S+/g) ?? []);
}

function visibleEntries(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith(".")) : [];
  return names.sort().map((name) => join(folder, name));
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** A group without flags of its own inherits its parent's. The package's flags come first in every group. */
function flagsByGroup(data: string, packageFlags: string[]): Record<string, string[]> {
  const flags: Record<string, string[]> = {};
  const visit = (folder: string, group: string, inherited: string[]): void => {
    const settings = { ...readYaml(join(folder, "testdata.yaml")), ...readYaml(join(folder, "test_group.yaml")) };
    const stated = settings.output_validator_args ?? settings.output_validator_flags;
    const own = stated === undefined ? inherited : wordsOf(stated);
    flags[group] = [...packageFlags, ...own];
    // The depth limit ends loops of links.
    for (const inner of group.split("/").length < 8 ? visibleEntries(folder).filter(isFolder) : []) {
      visit(inner, group ? `${group}/${basename(inner)}` : basename(inner), own);
    }
  };
  visit(data, "", []);
  return flags;
}

/** A validator with its own scripts is built in a copy, so that the package stays as it was. */
async function scriptedValidator(folder: string, cwd: string): Promise<Program> {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  const fingerprint = digest(
    ...(await Promise.all(
      files
        .filter(isFile)
        .sort()
        .map((file) => fingerprintOf(file)),
    )),
  );
  const built = join(cacheFolder(), `validator-${fingerprint}`);
  if (!existsSync(built)) {
    const draft = `${built}-${process.pid}`;
    try {
      tryTo(`copy ${folder}`, () => cpSync(folder, draft, { recursive: true, dereference: true }));
      await runBuildStep(
        ["sh", "-c", "if [ -f build ]; then chmod +x build && ./build; fi && chmod +x run"],
        draft,
        folder,
      );
      if (!existsSync(built)) renameSync(draft, built);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return { command: { words: [join(built, "run")], env: {}, cwd }, fingerprint };
}

function buildValidator(path: string, cwd: string): Promise<Program> {
  if (!isFolder(path)) return programFromSources([path], cwd);
  if (isFile(join(path, "build")) || isFile(join(path, "run"))) return scriptedValidator(path, cwd);
  const entries = visibleEntries(path);
  if (entries.length === 1) return buildValidator(entries[0], cwd);
  const sources = entries.filter(isSourceFile);
  const scripts = sources.filter((source) => source.endsWith(".py"));
  const main =
    scripts.length === 1 ? scripts[0] : scripts.find((script) => /^(__)?main(__)?\.py$/.test(basename(script)));
  if (sources.length === 0 || (scripts.length > 0 && !main)) {
    throw new SolvepoolError(`${path}: a validator needs sources with one entry point, or a run script`);
  }
  const rustMain = sources.find((source) => basename(source) === "main.rs");
  return programFromSources((main ?? rustMain) ? [main ?? rustMain ?? ""] : sources, cwd);
}

function findValidator(folder: string, validation: string[]): string | undefined {
  if (isFolder(join(folder, "output_validator"))) return join(folder, "output_validator");
  const validators = visibleEntries(join(folder, "output_validators"));
  if (validation[0] === "default" || (validators.length === 0 && validation[0] !== "custom")) return undefined;
  if (validators.length === 1) return validators[0];
  throw new SolvepoolError(`${folder} must have one program in output_validators/, and has ${validators.length}`);
}

interface Scoring {
  direction: Direction;
  scoringWarning?: string;
}

function scoringOf(folder: string, settings: Record<string, unknown>): Scoring {
  const { objective } = (settings.scoring ?? settings.grading ?? {}) as { objective?: unknown };
  const direction = objective === "min" ? "min" : "max";
  const hasGrader = visibleEntries(join(folder, "graders")).length > 0;
  if (!hasGrader && !wordsOf(settings.type).includes("scoring")) return { direction };
  const rules = hasGrader ? "own grader is" : "grader, with the scores of its test groups, is";
  return {
    direction,
    scoringWarning: `the package's ${rules} not applied: a score is what the validator wrote to score.txt for one test`,
  };
}

export async function loadKattisPackage(
  folder: string,
  cwd: string,
): Promise<{ spec: ProblemSpec; checker?: CheckerSpec } & Scoring> {
  const data = join(folder, "data");
  if (!isFolder(data)) throw new SolvepoolError(`${folder} is no Kattis problem package: it has no data folder`);
  const settings = readYaml(join(folder, "problem.yaml"));
  const validation = wordsOf(settings.validation);
  const unsupported = [...wordsOf(settings.type), ...validation].find((type) => UNSUPPORTED_TYPES.includes(type));
  if (unsupported) throw new SolvepoolError(`${folder}: ${unsupported} problems are not supported`);

  const kattisFlags = flagsByGroup(data, wordsOf(settings.validator_flags));
  const validator = findValidator(folder, validation);
  for (const flags of validator ? [] : Object.values(kattisFlags)) {
    try {
      parseKattisFlags(flags);
    } catch (error) {
      throw new SolvepoolError(`${folder}: ${(error as Error).message}`);
    }
  }
  return {
    ...scoringOf(folder, settings),
    spec: { kind: "generic", id: basename(folder), kattisFlags, fingerprint: digest(JSON.stringify(kattisFlags)) },
    checker: validator ? { protocol: "kattis", ...(await buildValidator(validator, cwd)) } : undefined,
  };
}
