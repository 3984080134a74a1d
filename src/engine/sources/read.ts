// Where bytes come from: a file, an archive, memory, or one of the problem's generators.
import { archiveSuffixOf } from "../../core/archives.ts";
import type { ReusedBuffer } from "../../core/bytes.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Awaitable } from "../../core/steps.ts";
import type { ProblemParts } from "../parts.ts";
import type { Content, Item, Plan, Recipe } from "../protocol.ts";
import { below, LARGEST_FILE, readContent } from "./file.ts";

function workingFolder(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}

function readStored(source: string | Content, { cwd, inputBytes }: Plan, memory?: ReusedBuffer): Content {
  if (typeof source !== "string") return source;
  // The system looks up every step of a path, so a relative one is quicker.
  return readContent(cwd === workingFolder() ? source : below(cwd, source), inputBytes, memory);
}

export async function generateFrom({ generator }: ProblemParts, recipe: Recipe): Promise<Uint8Array> {
  if (!generator) throw new SolvepoolError("the problem has no generator");
  return generator(recipe);
}

/** `name` is the file's, where the source is not its path. */
export function readSource(
  source: Item["source"],
  name: string | undefined,
  plan: Plan,
  problem: ProblemParts,
  memory: ReusedBuffer,
): Awaitable<Content> {
  if (typeof source !== "string" && "family" in source)
    return generateFrom(problem, source).then((bytes) => ({ bytes }));
  const content = readStored(source, plan, memory);
  const suffix = plan.decompress && archiveSuffixOf(typeof source === "string" ? source : (name ?? ""));
  if (!suffix) return content;
  return import("./archive.ts").then(({ unpack }) => unpack(content, suffix, plan.inputBytes ?? LARGEST_FILE));
}
