// Where bytes come from: a file, memory, or one of the problem's generators.
import type { ReusedBuffer } from "../../core/bytes.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Awaitable } from "../../core/steps.ts";
import type { ProblemParts } from "../parts.ts";
import type { Content, Item, Plan, Recipe } from "../protocol.ts";
import { below, readContent } from "./file.ts";

function workingFolder(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}

export function readStored(source: string | Content, { cwd, inputBytes }: Plan, memory?: ReusedBuffer): Content {
  if (typeof source !== "string") return source;
  // The system looks up every step of a path, so a relative one is quicker.
  return readContent(cwd === workingFolder() ? source : below(cwd, source), inputBytes, memory);
}

export async function generateFrom({ generator }: ProblemParts, recipe: Recipe): Promise<Uint8Array> {
  if (!generator) throw new SolvepoolError("the problem has no generator");
  return generator(recipe);
}

export function readSource(
  source: Item["source"],
  plan: Plan,
  problem: ProblemParts,
  memory: ReusedBuffer,
): Awaitable<Content> {
  if (typeof source === "string" || !("family" in source)) return readStored(source, plan, memory);
  return generateFrom(problem, source).then((bytes) => ({ bytes }));
}
