// Gets an input's bytes from a file, an archive, memory or a generator, and tells later whether a file has changed.

import { archiveSuffix, withoutArchiveSuffix } from "../../core/archives.ts";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { computeChecksum } from "../../core/digest.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { tryStat } from "../../core/files.ts";
import type { Notes } from "../../core/result.ts";
import type { Content, Item, Recipe } from "../items.ts";
import type { ProblemParts, SolveContext } from "../parts.ts";
import type { Plan } from "../protocol.ts";
import { unpack } from "./archive.ts";
import { joinToCwd, LARGEST_FILE, readContent, readContentStamp } from "./file.ts";

export type SourceOptions = Pick<Plan, "cwd" | "inputBytes" | "decompress">;

export async function generate({ generator }: ProblemParts, recipe: Recipe, startBy?: number): Promise<Content> {
  if (!generator) throw new SolvepoolError("the problem has no generator");
  const content = await generator.generate(recipe, startBy);
  const isTooLong = (content.bytes?.length ?? 0) > (recipe.mostBytes ?? Number.POSITIVE_INFINITY);
  return isTooLong ? { refusal: "the generated instance is over the size limit" } : content;
}

export async function generateOrThrow(problem: ProblemParts, recipe: Recipe): Promise<Uint8Array> {
  const content = await generate(problem, recipe);
  if (content.bytes) return content.bytes;
  throw new SolvepoolError(content.refusal);
}

export const isRecipe = (source: Item["source"]): source is Recipe => typeof source !== "string" && "family" in source;

/** Reads a source, and unpacks it if it is an archive. `name` is the file's name, if `source` is not a path. */
export function readSource(
  source: string | Content,
  name: string | undefined,
  plan: SourceOptions,
  memory?: ReusedBuffer,
): Content {
  const content =
    typeof source === "string" ? readContent(joinToCwd(plan.cwd, source), plan.inputBytes, memory) : source;
  const suffix = plan.decompress && archiveSuffix(typeof source === "string" ? source : (name ?? ""));
  return suffix ? unpack(content, suffix, plan.inputBytes ?? LARGEST_FILE) : content;
}

/** The options for a reference answer. No solver gets that file, so it is unpacked even under `--no-decompress`. */
export const withDecompression = ({ cwd, inputBytes }: SourceOptions): SourceOptions => ({
  cwd,
  inputBytes,
  decompress: true,
});

/** Skips the companions that cannot be read. A solver that needs one will report that itself. */
export function readCompanions(
  companions: NonNullable<Item["companions"]>,
  plan: SourceOptions,
): NonNullable<SolveContext["companions"]> {
  return companions.flatMap(({ name, source }) => {
    const { bytes } = readSource(source, name, plan);
    return bytes ? { name: plan.decompress ? withoutArchiveSuffix(name) : name, content: bytes } : [];
  });
}

/** What a result records about a file. The file was read after `since`, a time from `Date.now()`. */
export interface KnownFile {
  stamp: string;
  digest: number | undefined;
  since?: number;
}

/**
 * Whether a file is as it was. A digest, if there is one, recognises even a copy. Otherwise the stamp must match, and
 * the ctime shows an edit that kept the file's size and modification time.
 */
export function isUnchanged(path: string, plan: SourceOptions, { stamp, digest, since }: KnownFile): boolean {
  const absolutePath = joinToCwd(plan.cwd, path);
  const currentStamp = readContentStamp(absolutePath);
  const isUntouched =
    currentStamp === stamp && (since === undefined || Math.floor(tryStat(absolutePath)?.ctimeMs ?? 0) <= since);
  // An untouched archive is not read again, since unpacking may take longer than the task did.
  if (digest === undefined || (isUntouched && plan.decompress && archiveSuffix(path))) return isUntouched;
  const { bytes } = readSource(path, undefined, plan);
  return bytes !== undefined && currentStamp.split(":")[0] === stamp.split(":")[0] && computeChecksum(bytes) === digest;
}

/** The largest share of a task's time that the digests of its inputs may take. */
const MAX_DIGEST_SHARE = 0.02;
/** A digest has a fixed cost for its note in the result, and a cost for each byte. */
const DIGEST_COST = { ms: 0.005, bytesPerMs: 4e6 };

/** A digest lets `--resume` and `compare` know an instance by its contents, but would slow a quick task too much. */
export function isWorthDigesting(taskMs: number, instance: Content, reference: Content | undefined): boolean {
  const bytes = (instance.size ?? Number.POSITIVE_INFINITY) + (reference?.size ?? 0);
  return MAX_DIGEST_SHARE * taskMs >= DIGEST_COST.ms + bytes / DIGEST_COST.bytesPerMs;
}

export function inputDigests({ bytes }: Content, reference: Content | undefined): Notes {
  return {
    digest: bytes && computeChecksum(bytes),
    referenceDigest: reference?.bytes && computeChecksum(reference.bytes),
  };
}
