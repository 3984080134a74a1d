// Generated instances on disk.

import { existsSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { sameBytes } from "../core/bytes.ts";
import { checksumOf } from "../core/digest.ts";
import { blaming, SolvepoolError, tryTo } from "../core/errors.ts";
import { textOf } from "../core/files.ts";
import { deriveSeed } from "../core/random.ts";
import { listed } from "../core/words.ts";
import type { Recipe } from "../engine/items.ts";
import { openProblem } from "../engine/open.ts";
import { generateFrom } from "../engine/sources/read.ts";
import { requireWritable, writeWhole } from "../journal/output-files.ts";
import { BUILTINS, requireSize } from "../problems/index.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import { makePlan } from "./plan.ts";

interface GenerateRequest {
  problem: string;
  /** Default: the problem's first. "all" stands for every one. */
  families?: string[];
  sizes: number[];
  count: number;
  seed: number;
}

export function generatorOf({ spec, outline }: ChosenProblem): {
  families: string[];
  sizes: { min: number; max: number };
} {
  const builtin = spec.kind === "builtin" && spec.id ? BUILTINS[spec.id] : undefined;
  if (builtin) return { families: [...builtin.families.keys()], sizes: builtin.sizes };
  if (outline?.families.length) return outline;
  throw new SolvepoolError(
    `the problem ${spec.id} has no generator: a problem module gets one through "families", and stress takes a program as --gen`,
  );
}

export function chooseFamilies(problem: ChosenProblem, wanted: string[] | undefined): string[] {
  const { families } = generatorOf(problem);
  const unknown = wanted?.find((family) => family !== "all" && !families.includes(family));
  if (unknown !== undefined)
    throw new SolvepoolError(`${problem.spec.id} has no family ${unknown}; it has ${listed(families)}`);
  return wanted?.includes("all") ? families : [...new Set(wanted ?? families.slice(0, 1))];
}

export interface Generated extends Recipe {
  name: string;
  /** Whether the request has other families too. */
  mixed: boolean;
  bytes: Uint8Array;
}

export async function* generateInstances(request: GenerateRequest, cwd: string): AsyncGenerator<Generated> {
  const { plan, problem } = await makePlan({ cwd, problem: request.problem }, []);
  const families = chooseFamilies(problem, request.families);
  if (plan.problem.kind === "builtin") for (const n of request.sizes) requireSize(request.problem, n);
  const parts = await openProblem(plan);
  const stem = (text: string | undefined): string => `${text}`.replace(/[^\w.-]+/g, "_");
  try {
    for (const family of families) {
      for (const n of new Set(request.sizes)) {
        for (let number = 1; number <= request.count; number++) {
          // The first instance is the one that the library generates from the same seed.
          const recipe = { family, n, seed: number === 1 ? request.seed : deriveSeed(request.seed, number) };
          const name = `${stem(plan.problem.id)}-${stem(family)}-n${n}-s${request.seed}-${number}.in`;
          const bytes = await generateFrom(parts, recipe);
          yield { ...recipe, family: stem(family), name, mixed: families.length > 1, bytes };
        }
      }
    }
  } finally {
    parts.close?.();
  }
}

/**
 * A file that is already right is left alone, so that its results stay valid for `--resume`. Another is replaced only if
 * `isOwn` knows its bytes.
 */
export function saveInstance(
  folder: string,
  { name, bytes }: Generated,
  isOwn?: (bytes: Uint8Array) => boolean,
): string {
  const path = join(folder, name);
  const earlier = existsSync(path) ? tryTo(`read ${path}`, () => readFileSync(path)) : undefined;
  if (earlier && sameBytes(earlier, bytes)) return path;
  if (earlier && !isOwn?.(earlier))
    throw new SolvepoolError(`${path} differs from the instance that would take its place; move it away first`);
  if (!existsSync(folder)) requireWritable(folder);
  writeWhole(path, bytes, `.${process.pid}`);
  return path;
}

/** In a batch file's folder of instances: the digest of each that was written, so that a new generator may replace it. */
const DIGESTS_FILE = ".digests";

/** Returns the paths. */
export async function generateForBatch(
  requests: GenerateRequest[],
  root: string,
  cwd: string,
  batchFile: string,
): Promise<string[]> {
  const [list, paths] = [join(root, DIGESTS_FILE), [] as string[]];
  const digests = new Set(textOf(list).split("\n"));
  const known = digests.size;
  const generate = async (request: GenerateRequest): Promise<void> => {
    for await (const instance of generateInstances(request, cwd)) {
      const folder = join(root, parse(request.problem).name, instance.family);
      paths.push(saveInstance(folder, instance, (bytes) => digests.has(`${checksumOf(bytes)}`)));
      digests.add(`${checksumOf(instance.bytes)}`);
    }
  };
  try {
    for (const [index, request] of requests.entries())
      await blaming(`${batchFile}: generate[${index}]`, generate(request));
  } finally {
    if (digests.size > known) writeWhole(list, [...digests].join("\n"), `.${process.pid}`);
  }
  return paths;
}
