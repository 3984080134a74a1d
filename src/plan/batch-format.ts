// The format of a batch file: a JSON description of a run, a benchmark or a search. Its keys are for every command,
// except those that stand under a command's name.

import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { attempt, tryTo, withErrorPlace } from "../core/errors.ts";
import { readSavedFile } from "../core/files.ts";
import { isDecimal } from "../core/numbers.ts";
import type { Option } from "../core/option-table.ts";
import { looksLikeRange, type ParameterValues, parseParameterValues } from "../core/option-values.ts";
import {
  batchFileKey,
  optionDefault,
  type Request,
  selectOptions,
  WORK_OPTIONS,
  WORK_SCOPES,
} from "../core/options.ts";
import { quoted } from "../core/words.ts";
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

export const sectionOptions = (command: BatchCommand): [string, Option][] => selectOptions([command], ...WORK_SCOPES);

const sectionSchema = (command: BatchCommand): z.ZodType<Section | undefined> =>
  z.lazy(() => optionsSchema(quoted(command), sectionOptions(command), "batch file", pathsAndSolvers)).optional();

/** The keys for all commands, or those under one command's name. */
export type Section = Partial<z.output<z.ZodObject<typeof pathsAndSolvers>>>;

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

export type Batch = z.output<typeof batchSchema>;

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

export function readBatch(path: string, cwd: string): Batch {
  const text = readSavedFile(path, cwd, "batch file");
  const json = tryTo(`read the batch file ${path}`, () => parseJson(text));
  return withErrorPlace(path, () => parseOptions(batchSchema, json));
}

export const BATCH_KEY = new RegExp(
  `"(${[...Object.keys(batchOnlyKeys), ...WORK_OPTIONS.map(([, option]) => batchFileKey(option))].join("|")})"\\s*:`,
);

/** The parameters that have one value. The others are swept. */
export function singleValues(params: Request["params"] = {}): Record<string, string> {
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

/** A parameter's values as a person would write them: numbers without quotes, and a single value without a list. */
export function parameterInFile(values: string[]): ParameterValues[string] {
  const written = values.map((value) => (isDecimal(value) && `${Number(value)}` === value ? Number(value) : value));
  return values.length === 1 && /^[^\s,]+$/.test(values[0]) ? written[0] : written;
}
