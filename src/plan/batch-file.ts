// Turns a batch file into a request. Its paths start from its own folder.

import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { errorMessage, SolvepoolError } from "../core/errors.ts";
import type { Option } from "../core/option-table.ts";
import {
  batchFileKey,
  overrideRequest,
  type Request,
  refusedOptions,
  type SolverChoice,
  solverEntryOptions,
  WORK_OPTIONS,
} from "../core/options.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { readHead } from "../engine/sources/file.ts";
import { isBuiltinId } from "../problems/index.ts";
import {
  BATCH_KEY,
  type Batch,
  type BatchCommand,
  readBatch,
  type Section,
  sectionOptions,
  singleValues,
} from "./batch-format.ts";
import { cacheFolder, isWritable, useInCache } from "./cache.ts";
import { globMatcher } from "./discover/glob.ts";
import { generateForBatch } from "./generate.ts";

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
    const [checkerCwd, interactorCwd, oracleCwd, buildCwd, genCwd] = [
      "checker",
      "interactor",
      "oracle",
      "build",
      "gen",
    ].map((key) => (key in section ? this.folder : undefined));
    return { ...this.values(section, options), solvers, checkerCwd, interactorCwd, oracleCwd, buildCwd, genCwd };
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
