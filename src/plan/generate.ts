// Generates instances and saves them as files, for `gen` and for a batch file's `generate`.

import { existsSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { sameBytes } from "../core/bytes.ts";
import { computeChecksum } from "../core/digest.ts";
import { SolvepoolError, tryTo, withErrorPlaceAsync } from "../core/errors.ts";
import { readTextOrEmpty } from "../core/files.ts";
import { deriveSeed } from "../core/random.ts";
import { listed } from "../core/words.ts";
import type { Recipe } from "../engine/items.ts";
import { openProblem } from "../engine/open.ts";
import { generateOrThrow } from "../engine/sources/read.ts";
import { requireWritable, writeAtomically } from "../journal/output-files.ts";
import { BUILTINS, requireSize } from "../problems/index.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import { makePlan } from "./plan.ts";

interface GenerateRequest {
  problem: string;
  /** Defaults to the problem's first family. "all" stands for every family. */
  families?: string[];
  sizes: number[];
  count: number;
  seed: number;
}

/** The families and sizes that the problem can generate. Throws if it has no generator. */
export function requireGenerator({ spec, outline }: ChosenProblem): {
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
  const { families } = requireGenerator(problem);
  const unknown = wanted?.find((family) => family !== "all" && !families.includes(family));
  if (unknown !== undefined)
    throw new SolvepoolError(`${problem.spec.id} has no family ${unknown}; it has ${listed(families)}`);
  return wanted?.includes("all") ? families : [...new Set(wanted ?? families.slice(0, 1))];
}

export interface GeneratedInstance extends Recipe {
  name: string;
  /** Whether the request has other families too. */
  hasOtherFamilies: boolean;
  bytes: Uint8Array;
}

export async function* generateInstances(request: GenerateRequest, cwd: string): AsyncGenerator<GeneratedInstance> {
  const { plan, problem } = await makePlan({ cwd, problem: request.problem }, []);
  const families = chooseFamilies(problem, request.families);
  if (plan.problem.kind === "builtin") for (const n of request.sizes) requireSize(request.problem, n);
  const parts = await openProblem(plan);
  const safeName = (text: string | undefined): string => `${text}`.replace(/[^\w.-]+/g, "_");
  try {
    for (const family of families) {
      for (const n of new Set(request.sizes)) {
        for (let number = 1; number <= request.count; number++) {
          // The first instance is the one that the library generates from the same seed.
          const recipe = { family, n, seed: number === 1 ? request.seed : deriveSeed(request.seed, number) };
          const name = `${safeName(plan.problem.id)}-${safeName(family)}-n${n}-s${request.seed}-${number}.in`;
          const bytes = await generateOrThrow(parts, recipe);
          yield { ...recipe, family: safeName(family), name, hasOtherFamilies: families.length > 1, bytes };
        }
      }
    }
  } finally {
    parts.close?.();
  }
}

/**
 * Writes an instance, and returns its path. An identical file is left alone, so that its results stay valid for
 * `--resume`. A different file is replaced only if `wasGenerated` recognises its bytes.
 */
export function saveInstance(
  folder: string,
  { name, bytes }: Pick<GeneratedInstance, "name" | "bytes">,
  wasGenerated?: (bytes: Uint8Array) => boolean,
): string {
  const path = join(folder, name);
  const earlier = existsSync(path) ? tryTo(`read ${path}`, () => readFileSync(path)) : undefined;
  if (earlier && sameBytes(earlier, bytes)) return path;
  if (earlier && !wasGenerated?.(earlier))
    throw new SolvepoolError(`${path} differs from the instance that would take its place; move it away first`);
  if (!existsSync(folder)) requireWritable(folder);
  writeAtomically(path, bytes, `.${process.pid}`);
  return path;
}

/** Lists the checksum of each instance that a batch file wrote, so that a changed generator may replace the file. */
const DIGESTS_FILE = ".digests";

/** Writes a batch file's instances below `root`, and returns their paths. */
export async function generateForBatch(
  requests: GenerateRequest[],
  root: string,
  cwd: string,
  batchFile: string,
): Promise<string[]> {
  const digestsFile = join(root, DIGESTS_FILE);
  const paths: string[] = [];
  const digests = new Set(readTextOrEmpty(digestsFile).split("\n"));
  const countBefore = digests.size;
  const generate = async (request: GenerateRequest): Promise<void> => {
    for await (const instance of generateInstances(request, cwd)) {
      const folder = join(root, parse(request.problem).name, instance.family);
      paths.push(saveInstance(folder, instance, (bytes) => digests.has(`${computeChecksum(bytes)}`)));
      digests.add(`${computeChecksum(instance.bytes)}`);
    }
  };
  try {
    for (const [index, request] of requests.entries())
      await withErrorPlaceAsync(`${batchFile}: generate[${index}]`, generate(request));
  } finally {
    if (digests.size > countBefore) writeAtomically(digestsFile, [...digests].join("\n"), `.${process.pid}`);
  }
  return paths;
}
