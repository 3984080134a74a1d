import { createReadStream, statSync } from "node:fs";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { LARGEST_FILE, readContent, tooLarge } from "../engine/sources/file.ts";
import type { Operand } from "./one-instance.ts";

async function readStream(stream: AsyncIterable<Buffer>, name: string, limit: number): Promise<Uint8Array> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of stream) {
    size += part.length;
    if (size > limit) throw new SolvepoolError(`${name}: ${tooLarge(size, limit)}`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** A file, a pipe, or standard input for "-". */
export async function readOperand(path: string, limit = LARGEST_FILE): Promise<Operand> {
  if (path === "-" || path === "/dev/stdin") {
    return { path: "/dev/stdin", bytes: await readStream(process.stdin, "standard input", limit) };
  }
  const stats = tryTo(`read ${path}`, () => statSync(path));
  if (!stats.isFile() && !stats.isDirectory())
    return { path, bytes: await readStream(createReadStream(path), path, limit) };
  const content = readContent(path, limit);
  if (content.bytes) return { path, bytes: content.bytes };
  throw new SolvepoolError(`${path}: ${content.refusal}`);
}
