// A batch file: a JSON description of a run, a benchmark or a search. Its paths start from its own folder. Its keys are
// for every command, except those that stand under a command's name.

import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { attempt, errorMessage, SolvepoolError, tryTo, withErrorPlace } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import { isDecimal } from "../core/numbers.ts";
import type { Option } from "../core/option-table.ts";
import { looksLikeRange, type ParameterValues, parseParameterValues } from "../core/option-values.ts";
import {
  batchFileKey,
  optionDefault,
  overrideRequest,
  type Request,
  refusedOptions,
  type SolverChoice,
  selectOptions,
  solverEntryOptions,
  WORK_OPTIONS,
  WORK_SCOPES,
} from "../core/options.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { quoted } from "../core/words.ts";
import { readHead } from "../engine/sources/file.ts";
import { isBuiltinId } from "../problems/index.ts";
import { cacheFolder, isWritable, useInCache } from "./cache.ts";
import { globMatcher } from "./discover/glob.ts";
import { generateForBatch } from "./generate.ts";
import { listSchema, nonEmpty, optionsSchema, parseOptions, solversSchema } from "./option-schema.ts";

const count = z.int().positive();

const generateEntry = z.strictObject({
  problem: nonEmpty,
  families: z.array(nonEmpty).min(1).optional(),
  sizes: z.array(count).min(1),
  count: count.default(optionDefault("count", "gen")),
  seed: z.int().default(optionDefault("seed", "gen")),
});

export type BatchCommand = "run" | "bench" | "tune" | "stress";

const pathsAndSolvers = { paths: listSchema(nonEmpty).optional(), solvers: solversSchema("run", "batch file") };

const sectionOptions = (command: BatchCommand): [string, Option][] => selectOptions([command], ...WORK_SCOPES);

const sectionSchema = (command: BatchCommand): z.ZodType<Section | undefined> =>
  z.lazy(() => optionsSchema(quoted(command), sectionOptions(command), "batch file", pathsAndSolvers)).optional();

/** The keys for all commands, or those under one command's name. */
type Section = Partial<z.output<z.ZodObject<typeof pathsAndSolvers>>>;

/** The keys that no flag corresponds to. */
const batchOnlyKeys = {
  version: z.literal(1, "must be 1; a higher one needs a newer solvepool").default(1),
  description: z.string().optional(),
  generate: listSchema(generateEntry).default([]),
  ...pathsAndSolvers,
  run: sectionSchema("run"),
  bench: sectionSchema("bench"),
  tune: sectionSchema("tune"),
  stress: sectionSchema("stress"),
};

const batchSchema = optionsSchema("a batch file", WORK_OPTIONS, "batch file", batchOnlyKeys);

type Batch = z.output<typeof batchSchema>;

/** Parses JSON that may have comments and trailing commas. */
function parseJson(text: string): unknown {
  const plain = attempt(() => JSON.parse(text));
  if (plain !== undefined) return plain;
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  if (tree && errors.length === 0) return getNodeValue(tree);
  const [{ error, offset }] = errors;
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const cause = printParseErrorCode(error)
    .replace(/\B[A-Z][a-z]/g, " $&")
    .toLowerCase();
  throw new Error(`it is not JSON at line ${lines.length}, column ${`${lines.at(-1)}`.length + 1}: ${cause}`);
}

function readBatch(path: string, cwd: string): Batch {
  const text = readSavedFile(path, cwd, "batch file");
  const json = tryTo(`read the batch file ${path}`, () => parseJson(text));
  return withErrorPlace(path, () => parseOptions(batchSchema, json));
}

const BATCH_KEY = new RegExp(
  `"(${[...Object.keys(batchOnlyKeys), ...WORK_OPTIONS.map(([, option]) => batchFileKey(option))].join("|")})"\\s*:`,
);

/**
 * Instances can be JSON too, and for those this returns undefined. A file is an instance if it has no batch key and the
 * request names a problem or a solver, or if it is no valid batch and `--include` matches it.
 */
function readUnlessInstance(path: string, { cwd, problem, solvers, include }: Request): Batch | undefined {
  const head = readHead(resolve(cwd, path));
  if ((problem !== undefined || solvers?.length) && head.length > 0 && !BATCH_KEY.test(decodeSavedText(head)))
    return undefined;
  try {
    return readBatch(path, cwd);
  } catch (error) {
    if (head.length === 0) throw error;
    if (globMatcher(include)?.(basename(path), path, path)) return undefined;
    throw new SolvepoolError(`${errorMessage(error)}\nIf it is an instance and no batch file, add --include '*.json'.`);
  }
}

/** Turns a batch file's paths and options into those of a request. */
class BatchReader {
  readonly folder: string;

  constructor(
    private readonly path: string,
    private readonly cwd: string,
  ) {
    this.folder = resolve(cwd, dirname(path));
  }

  /** Turns a path from the batch file's folder into one from the working directory. */
  readonly locate = (inner: string): string => {
    if (inner.startsWith("@") && !existsSync(join(this.folder, inner))) return `@${this.locate(inner.slice(1))}`;
    return isAbsolute(inner) || inner.startsWith("{dir}") ? inner : join(dirname(this.path), inner);
  };

  /** Returns the paths of the instances, after writing those of `generate`. */
  async instancePaths({ paths: given = [], generate }: Batch): Promise<string[]> {
    const { path, cwd, folder } = this;
    const paths = given.map(this.locate);
    for (const [index, inner] of paths.entries()) {
      if (!/^@|[*?[{]/.test(inner) && !existsSync(resolve(cwd, inner)))
        throw new SolvepoolError(`${path}: paths[${index}]: there is no ${inner}`);
    }
    if (generate.length === 0) return paths;
    // An installed package is not ours to write into.
    const mayWriteBeside = !folder.split(sep).includes("node_modules") && isWritable(folder);
    const root = join(
      mayWriteBeside ? join(folder, "generated") : useInCache(join(cacheFolder(), "generated")),
      parse(path).name,
    );
    const wanted = generate.map((entry) => ({ ...entry, problem: this.nameOrFile(entry.problem) }));
    const saved = await generateForBatch(wanted, root, cwd, path);
    return paths.concat(saved.map((file) => (isAbsolute(path) ? file : relative(cwd, file))));
  }

  settings(section: Section, options: [string, Option][]): Partial<Request> {
    const solvers = section.solvers?.map((entry): SolverChoice => {
      const choice = this.values(entry as object, solverEntryOptions("run")) as Exclude<SolverChoice, string>;
      if ("cmd" in choice) return { ...choice, cwd: this.folder };
      return /[./]/.test(choice.solver) ? { ...choice, solver: this.locate(choice.solver) } : choice;
    });
    const [checkerCwd, oracleCwd, buildCwd, genCwd] = ["checker", "oracle", "build", "gen"].map((key) =>
      key in section ? this.folder : undefined,
    );
    return { ...this.values(section, options), solvers, checkerCwd, oracleCwd, buildCwd, genCwd };
  }

  /** Leaves a name, such as that of a built-in problem, as it is, and locates a file. */
  private nameOrFile(text: string): string {
    const isName = isBuiltinId(text) || text === "generic";
    return isName || !(/[./]/.test(text) || existsSync(join(this.folder, text))) ? text : this.locate(text);
  }

  private values(given: object, options: [string, Option][]): object {
    return Object.fromEntries(
      options.flatMap(([key, option]) => {
        const value = (given as Record<string, unknown>)[batchFileKey(option)];
        if (value === undefined) return [];
        if (key === "references") return [[key, this.locate(`${value}`)]];
        if (!option.mayBePath) return [[key, value]];
        return [[key, Array.isArray(value) ? value.map(this.locate) : this.nameOrFile(`${value}`)]];
      }),
    );
  }
}

/** The parameters that have one value. The others are swept. */
function singleValues(params: Request["params"] = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(params).flatMap(([name, given]) => {
      const [value, ...others] = parseParameterValues(name, given);
      return others.length > 0 || looksLikeRange(value) ? [] : [[name, value]];
    }),
  );
}

/** The setting that a project's runs use now. */
export const readSavedParams = (projectFile: string, cwd: string): Record<string, string> =>
  singleValues((readBatch(projectFile, cwd) as Partial<Request>).params);

/** What `run` takes from a project file: all its settings, and of those the ones that stand under its own name. */
export function readRunSettings(projectFile: string, cwd: string): Record<"all" | "own", Partial<Request>> {
  const batch = readBatch(projectFile, cwd);
  const reader = new BatchReader(projectFile, cwd);
  const own = reader.settings(batch.run ?? {}, sectionOptions("run"));
  return { all: overrideRequest(reader.settings(batch, WORK_OPTIONS), own), own };
}

/** `stress` has no flags for these options, but a project's solver may not build, run or be judged without them. */
const ALSO_FOR_STRESS = ["build", "params", "seeds", "metrics", "minimize", "maximize"];

/**
 * A project serves every command, so each passes over the shared keys that it does not take. For `tune`, the project's
 * setting is kept apart from the parameters to search, since it is also the setting to beat.
 */
function projectSettings(shared: Partial<Request>, command: BatchCommand): Partial<Request> {
  const untaken =
    command === "stress"
      ? WORK_OPTIONS.filter(([key, { help }]) => !help.stress && !ALSO_FOR_STRESS.includes(key))
      : refusedOptions(command);
  const settings = { ...shared, ...Object.fromEntries(untaken.map(([key]) => [key, undefined])) };
  const savedParams = singleValues(shared.params);
  if (command !== "tune") return { ...settings, projectParams: Object.keys(savedParams) };
  const swept = Object.entries(shared.params ?? {}).filter(([name]) => !Object.hasOwn(savedParams, name));
  return { ...settings, savedParams, params: Object.fromEntries(swept) };
}

/** Returns the batch's settings, with its generated instances among the paths. Undefined if the file is an instance. */
export async function loadBatchFile(
  path: string,
  request: Request,
  command: BatchCommand,
): Promise<(Partial<Request> & { paths: string[] }) | undefined> {
  const isProject = path === request.projectFile;
  const batch = isProject ? readBatch(path, request.cwd) : readUnlessInstance(path, request);
  if (!batch) return undefined;
  const reader = new BatchReader(path, request.cwd);
  const section = batch[command] ?? {};
  const shared = reader.settings(batch, WORK_OPTIONS);
  const settings = overrideRequest(
    isProject ? projectSettings(shared, command) : shared,
    reader.settings(section, sectionOptions(command)),
  );
  // `stress` makes its own instances.
  const paths =
    command === "stress" ? [] : await reader.instancePaths({ ...batch, paths: section.paths ?? batch.paths });
  return { ...settings, paths };
}

/** A parameter's values as a person would write them: numbers without quotes, and a single value without a list. */
export function parameterInFile(values: string[]): ParameterValues[string] {
  const written = values.map((value) => (isDecimal(value) && `${Number(value)}` === value ? Number(value) : value));
  return values.length === 1 && /^[^\s,]+$/.test(values[0]) ? written[0] : written;
}
