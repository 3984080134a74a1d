import { createReadStream, statSync } from "node:fs";
import type { Operand } from "../commands/one-instance.ts";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import { LARGEST_FILE, readContent, tooLarge } from "../engine/sources/file.ts";

async function readStream(stream: AsyncIterable<Buffer>, name: string): Promise<Uint8Array> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of stream) {
    size += part.length;
    if (size > LARGEST_FILE) throw new SolvepoolError(`${name}: ${tooLarge(size)}`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** A file, a pipe, or standard input for "-". */
export async function readOperand(path: string): Promise<Operand> {
  if (path === "-" || path === "/dev/stdin") {
    return { path: "/dev/stdin", bytes: await readStream(process.stdin, "standard input") };
  }
  const stats = tryTo(`read ${path}`, () => statSync(path));
  if (!stats.isFile() && !stats.isDirectory()) return { path, bytes: await readStream(createReadStream(path), path) };
  const content = readContent(path);
  if ("bytes" in content) return { path, bytes: content.bytes };
  throw new SolvepoolError(`${path}: ${content.refusal}`);
}
