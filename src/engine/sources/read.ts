// Where bytes come from: a file, an archive, memory, or one of the problem's generators.

import { archiveSuffixOf, innerName } from "../../core/archives.ts";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { checksumOf } from "../../core/digest.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Content, Item, Recipe } from "../items.ts";
import type { ProblemParts, SolveContext } from "../parts.ts";
import type { Plan } from "../protocol.ts";
import { unpack } from "./archive.ts";
import { below, LARGEST_FILE, readContent, stampOfFileAt } from "./file.ts";

export type Reading = Pick<Plan, "cwd" | "inputBytes" | "decompress">;

/** Undefined where the generator's turn came after `startBy`. */
export async function generate(
  { generator }: ProblemParts,
  recipe: Recipe,
  startBy?: number,
): Promise<Content | undefined> {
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

/** `name` is the file's, where the source is not its path. */
export function readFile(
  source: string | Content,
  name: string | undefined,
  plan: Reading,
  memory?: ReusedBuffer,
): Content {
  const content = typeof source === "string" ? readContent(below(plan.cwd, source), plan.inputBytes, memory) : source;
  const suffix = plan.decompress && archiveSuffixOf(typeof source === "string" ? source : (name ?? ""));
  return suffix ? unpack(content, suffix, plan.inputBytes ?? LARGEST_FILE) : content;
}

/** For a reference answer, which no solver gets, and so is unpacked under `--no-decompress` too. */
export const unpacking = ({ cwd, inputBytes }: Reading): Reading => ({ cwd, inputBytes, decompress: true });

/** Less those that cannot be read, which a solver that needs them then says. */
export function readCompanions(
  companions: NonNullable<Item["companions"]>,
  plan: Reading,
): NonNullable<SolveContext["companions"]> {
  return companions.flatMap(({ name, source }) => {
    const { bytes } = readFile(source, name, plan);
    return bytes ? { name: plan.decompress ? innerName(name) : name, content: bytes } : [];
  });
}

/** Whether the file is what it was at that stamp. A digest knows a copy, and an edit that kept the file's time. */
export function isUnchanged(path: string, plan: Reading, stamp: string, digest: number | undefined): boolean {
  const now = stampOfFileAt(below(plan.cwd, path));
  const isPacked = plan.decompress && archiveSuffixOf(path);
  // Unpacking may take longer than the task did.
  if (digest === undefined || (isPacked && now === stamp)) return now === stamp;
  const { bytes } = readFile(path, undefined, plan);
  return bytes !== undefined && now.split(":")[0] === stamp.split(":")[0] && checksumOf(bytes) === digest;
}
