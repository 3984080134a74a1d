// A batch file: a JSON description of a run, a benchmark or a search. Its paths start from its own folder.

import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { attempt, errorMessage, SolvepoolError, tryTo, withErrorPlace } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import type { Option } from "../core/option-table.ts";
import {
  batchFileKey,
  optionDefault,
  type Request,
  type SolverChoice,
  solverEntryOptions,
  WORK_OPTIONS,
} from "../core/options.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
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

/** The keys that no flag corresponds to. */
const batchOnlyKeys = {
  version: z.literal(1, "must be 1; a higher one needs a newer solvepool").default(1),
  description: z.string().optional(),
  paths: listSchema(nonEmpty).default([]),
  generate: listSchema(generateEntry).default([]),
  solvers: solversSchema("run", "batch file"),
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

/** Returns the batch's settings, with its generated instances among the paths. Undefined if the file is an instance. */
export async function loadBatchFile(
  path: string,
  request: Request,
): Promise<(Partial<Request> & { paths: string[] }) | undefined> {
  const { cwd } = request;
  const batch = readUnlessInstance(path, request);
  if (!batch) return undefined;
  const folder = resolve(cwd, dirname(path));
  /** Turns a path from the batch file's folder into one from the working directory. */
  const locate = (inner: string): string => {
    if (inner.startsWith("@") && !existsSync(join(folder, inner))) return `@${locate(inner.slice(1))}`;
    return isAbsolute(inner) || inner.startsWith("{dir}") ? inner : join(dirname(path), inner);
  };
  /** Leaves a name, such as that of a built-in problem, as it is, and locates a file. */
  const nameOrFile = (text: string): string =>
    isBuiltinId(text) || text === "generic" || !(/[./]/.test(text) || existsSync(join(folder, text)))
      ? text
      : locate(text);

  const paths = batch.paths.map(locate);
  for (const [index, inner] of paths.entries()) {
    if (!/^@|[*?[{]/.test(inner) && !existsSync(resolve(cwd, inner)))
      throw new SolvepoolError(`${path}: paths[${index}]: there is no ${inner}`);
  }
  if (batch.generate.length > 0) {
    // An installed package is not ours to write into.
    const mayWriteBeside = !folder.split(sep).includes("node_modules") && isWritable(folder);
    const root = join(
      mayWriteBeside ? join(folder, "generated") : useInCache(join(cacheFolder(), "generated")),
      parse(path).name,
    );
    const wanted = batch.generate.map((entry) => ({ ...entry, problem: nameOrFile(entry.problem) }));
    for (const saved of await generateForBatch(wanted, root, cwd, path))
      paths.push(isAbsolute(path) ? saved : relative(cwd, saved));
  }
  const readOptions = (given: Record<string, unknown>, options: [string, Option][]): object =>
    Object.fromEntries(
      options.flatMap(([key, option]) => {
        const value = given[batchFileKey(option)];
        if (value === undefined) return [];
        if (key === "references") return [[key, locate(`${value}`)]];
        if (!option.mayBePath) return [[key, value]];
        return [[key, Array.isArray(value) ? value.map(locate) : nameOrFile(`${value}`)]];
      }),
    );
  const solvers = batch.solvers?.map((entry): SolverChoice => {
    const choice = readOptions(entry as Record<string, unknown>, solverEntryOptions("run")) as Exclude<
      SolverChoice,
      string
    >;
    if ("cmd" in choice) return { ...choice, cwd: folder };
    return /[./]/.test(choice.solver) ? { ...choice, solver: locate(choice.solver) } : choice;
  });
  const [checkerCwd, oracleCwd, buildCwd] = ["checker", "oracle", "build"].map((key) =>
    key in batch ? folder : undefined,
  );
  return { ...readOptions(batch, WORK_OPTIONS), paths, solvers, checkerCwd, oracleCwd, buildCwd };
}
