// Validates the options of a batch file and of a library call by one schema. Each value goes through its flag's parser.

import { z } from "zod";
import { requireKnownKeys } from "../core/did-you-mean.ts";
import { errorMessage, SolvepoolError } from "../core/errors.ts";
import type { CommandName, Option } from "../core/option-table.ts";
import { DURATION, INPUT_SIZE, PERCENT, SIZE } from "../core/option-values.ts";
import { batchFileKey, requireNoneRefused, selectOptions, solverEntryOptions } from "../core/options.ts";

/** A batch file writes a value as its flag does, such as "2s". The library has the value itself, such as 2000. */
type Source = "batch file" | "library";

export const nonEmpty = z.string("it must be a string").min(1);

export const listSchema = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> => z.array(item, "it must be a list");

const FORMS = {
  boolean: z.boolean(),
  string: nonEmpty,
  integer: z.int(),
  number: z.union([z.number(), nonEmpty]),
  strings: listSchema(nonEmpty),
  integers: z.union([z.array(z.int()), z.int(), nonEmpty]),
  texts: z.union([nonEmpty, z.array(nonEmpty)]),
  setting: z.union([nonEmpty, z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))]),
  object: z.record(z.string(), z.unknown(), "it must be an object"),
};

/** The schema for an option that the library takes in another form than a batch file does. */
function libraryForm({ type }: Option): z.ZodType | undefined {
  if ([DURATION, SIZE, INPUT_SIZE].some((amount) => amount === type)) return z.number("it must be a number").positive();
  if (type === PERCENT) return FORMS.number;
  return type.json === "integers" ? listSchema(z.int()) : undefined;
}

function valueSchema(option: Option, source: Source): z.ZodType {
  const { type } = option;
  if (type.json === "boolean") return FORMS.boolean;
  const form: z.ZodType = (source === "library" && libraryForm(option)) || FORMS[type.json];
  return form.transform((value, context) => {
    try {
      if (source === "batch file" && type.json !== "object" && type.json !== "setting")
        return [value].flat().reduce((before, text) => type.parse(`${text}`, before), undefined);
      for (const word of type.words("", value)) if (word !== "") type.parse(word);
      return value;
    } catch (error) {
      context.addIssue({ code: "custom", message: errorMessage(error) });
      return z.NEVER;
    }
  });
}

/** The schema of an object with these options and the flagless keys of `more`. `owner` names it in errors. */
export function optionsSchema<More extends z.ZodRawShape>(
  owner: string,
  options: [string, Option][],
  source: Source,
  more: More,
): z.ZodType<z.output<z.ZodObject<More>>> {
  const keyed = options.map(([key, option]) => [source === "library" ? key : batchFileKey(option), option] as const);
  const shape = Object.fromEntries(keyed.map(([key, option]) => [key, valueSchema(option, source).optional()]));
  const otherNames = Object.fromEntries(keyed.map(([key, option]) => [batchFileKey(option), key]));
  if ("solvers" in more) otherNames.cmd = "solvers";
  const withKnownKeys = (given: unknown): unknown => {
    if (typeof given !== "object" || given === null || Array.isArray(given)) return given;
    requireKnownKeys(owner, given, [...Object.keys(shape), ...Object.keys(more)], otherNames);
    const set = Object.entries(given).filter(([, value]) => value !== null || source === "batch file");
    // `--no-answers` and `--answers PATTERN` share a key.
    return Object.fromEntries(
      set.map(([key, value]) => [key === "answers" && typeof value === "string" ? "references" : key, value]),
    );
  };
  return z.preprocess(withKnownKeys, z.object({ ...shape, ...more }, `${owner} takes an object of options`)) as never;
}

export function solversSchema(command: CommandName, source: Source): z.ZodType<(string | object)[] | undefined> {
  const entry = optionsSchema(
    "a solver",
    solverEntryOptions(command),
    source,
    source === "library" ? { cwd: nonEmpty.optional() } : {},
  ).refine((choice) => "solver" in choice !== "cmd" in choice, 'needs either "solver" or "cmd"');
  const asEntry = (given: unknown): unknown => {
    if (typeof given === "function")
      throw new SolvepoolError(
        "solvers: a function cannot be sent to another process; give the path of a module that exports it as its default",
      );
    return typeof given === "string" ? { solver: given } : given;
  };
  return listSchema(z.preprocess(asEntry, entry)).optional();
}

/** Validates `given`. The error names every mistake with its key. */
export function parseOptions<Output>(schema: z.ZodType<Output>, given: unknown): Output {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const mistakes = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  throw new SolvepoolError(mistakes.join("; "));
}

const callback = z.custom((value) => typeof value === "function", "it must be a function").optional();

/** Validates a library call's options, for callers without TypeScript. `keys` are those that have no flag. */
export function parseCall<Options>(call: string, command: CommandName, given: Options, keys: string[]): Options {
  const { watch, profile } = (given ?? {}) as { watch?: boolean; profile?: boolean };
  if (watch && command === "run")
    throw new SolvepoolError(
      "watch is for the command alone; call runBatch again with resume, and only what changed runs",
    );
  if (profile && command === "bench") throw new SolvepoolError("profile is for runBatch, since it changes the times");
  requireNoneRefused(command, Object(given));
  const extras: z.ZodRawShape = {
    paths: listSchema(z.string()).optional(),
    solvers: solversSchema(command, "library"),
    file: nonEmpty.optional(),
    signal: z.instanceof(AbortSignal, { error: "it must be an AbortSignal, such as a controller's signal" }).optional(),
    onResult: callback,
    onProgress: callback,
  };
  const options = selectOptions([command]).filter(([, { scope }]) => scope !== "solver");
  const more = Object.fromEntries(keys.map((key) => [key, extras[key]]));
  return parseOptions(optionsSchema(call, options, "library", more), given) as Options;
}
