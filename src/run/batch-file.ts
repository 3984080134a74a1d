// A batch file: a JSON description of a run or a benchmark. Its paths start from its own folder.
import { existsSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join, parse, relative, resolve } from "node:path";
import { z } from "zod";
import { decodeSavedText } from "../core/bytes.ts";
import { messageOf, SolvepoolError, tryTo } from "../core/errors.ts";
import { parseDuration, parseSize } from "../core/units.ts";
import { cacheFolder, isWritable } from "../plan/cache.ts";
import type { Request, SolverChoice } from "../plan/options.ts";
import { isBuiltinId } from "../problems/index.ts";
import { generateOrder, saveInstance } from "./instance-files.ts";

function quantity(read: (text: string) => number): z.ZodType<number, string> {
  return z.string().transform((text, context) => {
    try {
      return read(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });
}

const name = z.string().min(1);
const count = z.int().positive();

const solverEntry = z.preprocess(
  (entry) => (typeof entry === "string" ? { solver: entry } : entry),
  z
    .strictObject({ solver: name.optional(), cmd: name.optional(), label: name.optional() })
    .refine(({ solver, cmd }) => (solver === undefined) !== (cmd === undefined), 'needs either "solver" or "cmd"'),
);

const generateEntry = z.strictObject({
  problem: name,
  families: z.array(name).min(1).optional(),
  sizes: z.array(count).min(1),
  count: count.default(1),
  seed: z.int().default(1),
});

const batchSchema = z.strictObject({
  version: z.literal(1, "must be 1; a higher one needs a newer solvepool").default(1),
  description: z.string().optional(),
  paths: z.array(name).default([]),
  generate: z.array(generateEntry).default([]),
  include: z.array(name).optional(),
  exclude: z.array(name).optional(),
  problem: name.optional(),
  solvers: z.array(solverEntry).optional(),
  checker: name.optional(),
  timeout: quantity(parseDuration).optional(),
  memory: quantity(parseSize).optional(),
  outputLimit: quantity(parseSize).optional(),
  baseline: name.optional(),
  repeat: count.optional(),
  time: quantity(parseDuration).optional(),
  seed: z.int().optional(),
});

function readBatch(path: string, cwd: string): z.output<typeof batchSchema> {
  const json = tryTo(`read the batch file ${path}`, () =>
    JSON.parse(decodeSavedText(readFileSync(resolve(cwd, path)))),
  );
  const parsed = batchSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const mistakes = parsed.error.issues.map(({ path: key, message }) =>
    key.length > 0 ? `${z.core.toDotPath(key)}: ${message}` : message,
  );
  throw new SolvepoolError(`${path}: ${mistakes.join("; ")}`);
}

/** The batch's settings, with its instances generated and listed among the paths. */
export async function loadBatchFile(path: string, cwd: string): Promise<Partial<Request> & { paths: string[] }> {
  const batch = readBatch(path, cwd);
  const folder = resolve(cwd, dirname(path));
  const located = (inner: string): string => (isAbsolute(inner) ? inner : join(dirname(path), inner));
  const nameOrFile = (text: string): string =>
    isBuiltinId(text) || text === "generic" || !(/[./]/.test(text) || existsSync(join(folder, text)))
      ? text
      : located(text);
  const keyed = (key: string, cause: string): SolvepoolError => new SolvepoolError(`${path}: ${key}: ${cause}`);

  const paths = batch.paths.map(located);
  for (const [index, inner] of paths.entries()) {
    if (!/[*?[{]/.test(inner) && !existsSync(resolve(cwd, inner)))
      throw keyed(`paths[${index}]`, `there is no ${inner}`);
  }
  for (const [index, order] of batch.generate.entries()) {
    const root = join(isWritable(folder) ? folder : cacheFolder(), "generated", parse(path).name);
    try {
      for await (const instance of generateOrder({ ...order, problem: nameOrFile(order.problem) }, cwd)) {
        const saved = saveInstance(join(root, parse(order.problem).name, instance.family), instance);
        paths.push(isAbsolute(path) ? saved : relative(cwd, saved));
      }
    } catch (error) {
      throw error instanceof SolvepoolError ? keyed(`generate[${index}]`, error.message) : error;
    }
  }
  return {
    paths,
    include: batch.include,
    exclude: batch.exclude,
    problem: batch.problem && nameOrFile(batch.problem),
    solvers: batch.solvers?.map(
      ({ solver = "", cmd, label }): SolverChoice =>
        cmd === undefined
          ? { solver: /[./]/.test(solver) ? located(solver) : solver, label }
          : { cmd, label, cwd: folder },
    ),
    checker: batch.checker,
    checkerCwd: batch.checker && folder,
    timeoutMs: batch.timeout,
    memoryBytes: batch.memory,
    outputBytes: batch.outputLimit,
    baseline: batch.baseline,
    repeat: batch.repeat,
    timeMs: batch.time,
    seed: batch.seed,
  };
}
