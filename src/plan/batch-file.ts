// A batch file: a JSON description of a run, a benchmark or a search. Its paths start from its own folder.

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, extname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { attempt, blaming, messageOf, SolvepoolError, tryTo } from "../core/errors.ts";
import type { Option } from "../core/option-table.ts";
import {
  batchKeyOf,
  defaultOf,
  entryOptionsOf,
  type Request,
  type SolverChoice,
  WORK_OPTIONS,
} from "../core/options.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { MIB } from "../core/units.ts";
import { readHead } from "../engine/sources/file.ts";
import { isBuiltinId } from "../problems/index.ts";
import { cacheFolder, isWritable } from "./cache.ts";
import { matcherOf } from "./discover/file-rules.ts";
import { generateInstances, saveInstance } from "./generate.ts";

const name = z.string().min(1);
const count = z.int().positive();

/** The value of an option, read as its flag would read it. */
function valueSchema({ type }: Option): z.ZodType {
  if (type.json === "boolean") return z.boolean();
  const form = {
    string: name,
    integer: z.int(),
    number: z.union([z.number(), name]),
    strings: z.array(name),
    integers: z.union([z.array(z.int()), z.int(), name]),
    texts: z.union([name, z.array(name).min(1)]),
    setting: z.union([name, z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))]),
    object: z.record(z.string(), z.unknown()),
  }[type.json];
  return form.transform((value: unknown, context) => {
    try {
      if (type.json === "object" || type.json === "setting") {
        for (const word of type.words("", value)) if (word !== "") type.parse(word);
        return value;
      }
      return [value].flat().reduce((before, text) => type.parse(`${text}`, before), undefined);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });
}

const SOLVER_OPTIONS = entryOptionsOf("run");

function shapeOf(options: [string, Option][]): Record<never, z.ZodType> {
  return Object.fromEntries(options.map(([, option]) => [batchKeyOf(option), valueSchema(option).optional()]));
}

const solverEntry = z.preprocess(
  (entry) => (typeof entry === "string" ? { solver: entry } : entry),
  z
    .strictObject(shapeOf(SOLVER_OPTIONS))
    .refine((entry) => "solver" in entry !== "cmd" in entry, 'needs either "solver" or "cmd"'),
);

const generateEntry = z.strictObject({
  problem: name,
  families: z.array(name).min(1).optional(),
  sizes: z.array(count).min(1),
  count: count.default(defaultOf("count", "gen")),
  seed: z.int().default(defaultOf("seed", "gen")),
});

const batchSchema = z.strictObject({
  version: z.literal(1, "must be 1; a higher one needs a newer solvepool").default(1),
  description: z.string().optional(),
  paths: z.array(name).default([]),
  generate: z.array(generateEntry).default([]),
  solvers: z.array(solverEntry).optional(),
  ...shapeOf(WORK_OPTIONS),
});

type Batch = z.output<typeof batchSchema>;

const LARGEST_BATCH = 64 * MIB;

/** With comments and trailing commas. */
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
  const json = tryTo(`read the batch file ${path}`, () => {
    if (statSync(resolve(cwd, path)).size > LARGEST_BATCH) throw new Error(`it has over ${LARGEST_BATCH / MIB} MiB`);
    return parseJson(decodeSavedText(readFileSync(resolve(cwd, path))));
  });
  const parsed = batchSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const mistakes = parsed.error.issues.map(({ path: key, message }) =>
    key.length > 0 ? `${z.core.toDotPath(key)}: ${message}` : message,
  );
  throw new SolvepoolError(`${path}: ${mistakes.join("; ")}`);
}

const BATCH_KEY = new RegExp(`"(${Object.keys(batchSchema.shape).join("|")})"\\s*:`);

/** Instances can be JSON too. Such a file is one if `--include` names it, or if it has none of a batch's keys. */
function readUnlessInstance(path: string, { cwd, problem, include }: Request): Batch | undefined {
  const head = readHead(resolve(cwd, path));
  if (problem !== undefined && head.length > 0 && !BATCH_KEY.test(decodeSavedText(head))) return undefined;
  try {
    return readBatch(path, cwd);
  } catch (error) {
    if (head.length === 0) throw error;
    if (matcherOf(include)?.(basename(path), path, path)) return undefined;
    const flags = `${problem === undefined ? "--problem and " : ""}--include '*${extname(path)}'`;
    throw new SolvepoolError(`${messageOf(error)}\nIf it is an instance and no batch file, add ${flags}.`);
  }
}

/** The batch's settings, with its instances generated and listed among the paths. Undefined for an instance. */
export async function loadBatchFile(
  path: string,
  request: Request,
): Promise<(Partial<Request> & { paths: string[] }) | undefined> {
  const { cwd } = request;
  const batch = readUnlessInstance(path, request);
  if (!batch) return undefined;
  const folder = resolve(cwd, dirname(path));
  const located = (inner: string): string => (isAbsolute(inner) ? inner : join(dirname(path), inner));
  const nameOrFile = (text: string): string =>
    isBuiltinId(text) || text === "generic" || !(/[./]/.test(text) || existsSync(join(folder, text)))
      ? text
      : located(text);

  const paths = batch.paths.map(located);
  for (const [index, inner] of paths.entries()) {
    if (!/[*?[{]/.test(inner) && !existsSync(resolve(cwd, inner)))
      throw new SolvepoolError(`${path}: paths[${index}]: there is no ${inner}`);
  }
  for (const [index, wanted] of batch.generate.entries()) {
    // An installed package is not ours to write into.
    const root = join(
      !folder.split(sep).includes("node_modules") && isWritable(folder) ? folder : cacheFolder(),
      "generated",
      parse(path).name,
    );
    const generate = async (): Promise<void> => {
      for await (const instance of generateInstances({ ...wanted, problem: nameOrFile(wanted.problem) }, cwd)) {
        const saved = saveInstance(join(root, parse(wanted.problem).name, instance.family), instance);
        paths.push(isAbsolute(path) ? saved : relative(cwd, saved));
      }
    };
    await blaming(`${path}: generate[${index}]`, generate());
  }
  const valuesOf = (given: Record<string, unknown>, options: [string, Option][]): object =>
    Object.fromEntries(
      options.flatMap(([key, option]) => {
        const value = given[batchKeyOf(option)];
        if (value === undefined) return [];
        return [[key, !option.mayBePath ? value : Array.isArray(value) ? value.map(located) : nameOrFile(`${value}`)]];
      }),
    );
  const solvers = batch.solvers?.map((entry): SolverChoice => {
    const choice = valuesOf(entry, SOLVER_OPTIONS) as Exclude<SolverChoice, string>;
    if ("cmd" in choice) return { ...choice, cwd: folder };
    return /[./]/.test(choice.solver) ? { ...choice, solver: located(choice.solver) } : choice;
  });
  const [checkerCwd, oracleCwd, buildCwd] = ["checker", "oracle", "build"].map((key) =>
    key in batch ? folder : undefined,
  );
  return { ...valuesOf(batch, WORK_OPTIONS), paths, solvers, checkerCwd, oracleCwd, buildCwd };
}
