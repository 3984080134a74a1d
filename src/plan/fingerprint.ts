// A fingerprint is a digest of a source file and of the local files that it brings in. It holds no paths, so the
// same source has the same fingerprint on every machine.
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { causeOf, SolvepoolError } from "../core/errors.ts";
import { MIB } from "../core/units.ts";
import { isCode, sourcesOf } from "./sources.ts";

const LARGEST_HASHED = 256 * MIB;

/** The code that this process has fingerprinted, as it was then. */
const fingerprinted = new Map<string, { stamp: string; content: string }>();

export function digest(...parts: (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 16);
}

export function stampOfFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : "";
}

function digestFile(path: string): string {
  return digest(statSync(path).size > LARGEST_HASHED ? stampOfFile(path) : readFileSync(path));
}

export async function fingerprintOf(entry: string): Promise<string> {
  try {
    const digests = (await sourcesOf(entry)).map((path) => {
      const state = { stamp: stampOfFile(path), content: digestFile(path) };
      if (isCode(path)) fingerprinted.set(path, state);
      return state.content;
    });
    return digest(digests[0], ...digests.slice(1).sort());
  } catch (error) {
    throw new SolvepoolError(`cannot read ${entry}: ${causeOf(error)}`);
  }
}

/** A file of code that no longer is what its fingerprint says, if there is one. */
export function editedCode(): string | undefined {
  for (const [path, state] of fingerprinted) {
    const stamp = stampOfFile(path);
    if (stamp === state.stamp) continue;
    if (stamp === "" || digestFile(path) !== state.content) return path;
    state.stamp = stamp;
  }
  return undefined;
}
