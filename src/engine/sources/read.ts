// Where bytes come from: a file, an archive, memory, or one of the problem's generators.

import { archiveSuffixOf } from "../../core/archives.ts";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { attempt, SolvepoolError } from "../../core/errors.ts";
import type { Awaitable } from "../../core/steps.ts";
import type { ProblemParts } from "../parts.ts";
import type { Content, Item, Plan, Recipe } from "../protocol.ts";
import { below, LARGEST_FILE, readContent } from "./file.ts";

function readStored(source: string | Content, { cwd, inputBytes }: Plan, memory?: ReusedBuffer): Content {
  if (typeof source !== "string") return source;
  // The system looks up every step of a path, so a relative one is quicker.
  return readContent(cwd === attempt(process.cwd) ? source : below(cwd, source), inputBytes, memory);
}

async function generate({ generator }: ProblemParts, recipe: Recipe, startBy?: number): Promise<Content | undefined> {
  if (!generator) throw new SolvepoolError("the problem has no generator");
  const content = await generator.generate(recipe, startBy);
  const isTooLong = (content?.bytes?.length ?? 0) > (recipe.mostBytes ?? Number.POSITIVE_INFINITY);
  return isTooLong ? { refusal: "it is longer than was asked for" } : content;
}

export async function generateFrom(problem: ProblemParts, recipe: Recipe): Promise<Uint8Array> {
  const content = (await generate(problem, recipe)) as Content;
  if (content.bytes) return content.bytes;
  throw new SolvepoolError(content.refusal);
}

export const isRecipe = (source: Item["source"]): source is Recipe => typeof source !== "string" && "family" in source;

/** `name` is the file's, where the source is not its path. Undefined where a generator's turn came after `startBy`. */
export function readSource(
  source: Item["source"],
  name: string | undefined,
  plan: Plan,
  problem: ProblemParts,
  memory: ReusedBuffer,
  startBy?: number,
): Awaitable<Content | undefined> {
  return isRecipe(source) ? generate(problem, source, startBy) : readFile(source, name, plan, memory);
}

export function readFile(
  source: string | Content,
  name: string | undefined,
  plan: Plan,
  memory?: ReusedBuffer,
): Awaitable<Content> {
  const content = readStored(source, plan, memory);
  const suffix = plan.decompress && archiveSuffixOf(typeof source === "string" ? source : (name ?? ""));
  if (!suffix) return content;
  return import("./archive.ts").then(({ unpack }) => unpack(content, suffix, plan.inputBytes ?? LARGEST_FILE));
}
