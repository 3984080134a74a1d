// Where bytes come from: a file, an archive, memory, or one of the problem's generators.

import { archiveSuffixOf, innerName } from "../../core/archives.ts";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { checksumOf } from "../../core/digest.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import type { Content, Item, Recipe } from "../items.ts";
import type { ProblemParts, SolveContext } from "../parts.ts";
import type { Plan } from "../protocol.ts";
import { unpack } from "./archive.ts";
import { below, LARGEST_FILE, readContent, stampOfFileAt } from "./file.ts";

export type Reading = Pick<Plan, "cwd" | "inputBytes" | "decompress">;

export async function generate({ generator }: ProblemParts, recipe: Recipe, startBy?: number): Promise<Content> {
  if (!generator) throw new SolvepoolError("the problem has no generator");
  const content = await generator.generate(recipe, startBy);
  const isTooLong = (content.bytes?.length ?? 0) > (recipe.mostBytes ?? Number.POSITIVE_INFINITY);
  return isTooLong ? { refusal: "it is longer than was asked for" } : content;
}

export async function generateFrom(problem: ProblemParts, recipe: Recipe): Promise<Uint8Array> {
  const content = await generate(problem, recipe);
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

/** What a result knows of a file. It was read after `since`, by `Date.now()`. */
export interface KnownFile {
  stamp: string;
  digest: number | undefined;
  since?: number;
}

/** A digest knows a copy. An edit that kept the file's size and time shows in the time of its last change. */
export function isUnchanged(path: string, plan: Reading, { stamp, digest, since }: KnownFile): boolean {
  const whole = below(plan.cwd, path);
  const now = stampOfFileAt(whole);
  const isUntouched = now === stamp && (since === undefined || Math.floor(statOf(whole)?.ctimeMs ?? 0) <= since);
  // Unpacking may take longer than the task did.
  if (digest === undefined || (isUntouched && plan.decompress && archiveSuffixOf(path))) return isUntouched;
  const { bytes } = readFile(path, undefined, plan);
  return bytes !== undefined && now.split(":")[0] === stamp.split(":")[0] && checksumOf(bytes) === digest;
}
