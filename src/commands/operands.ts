import { createReadStream, statSync } from "node:fs";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import type { Content } from "../engine/items.ts";
import { fileTooLargeMessage, LARGEST_FILE } from "../engine/sources/file.ts";
import { readSource } from "../engine/sources/read.ts";

export interface Operand {
  /** `/dev/stdin` for standard input. */
  path: string;
  bytes: Uint8Array;
  isUnpacked?: boolean;
}

async function readStream(stream: AsyncIterable<Buffer>, name: string, limit: number): Promise<Uint8Array> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of stream) {
    size += part.length;
    if (size > limit) throw new SolvepoolError(`${name}: ${fileTooLargeMessage(size, limit)}`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

export type FileOptions = Pick<Request, "inputBytes" | "decompress">;

export const readNamedFile = (path: string, { inputBytes, decompress = true }: FileOptions): Content =>
  readSource(path, undefined, { cwd: ".", inputBytes, decompress });

/** A file, a pipe, or standard input for "-". */
export async function readOperand(path: string, options: FileOptions): Promise<Operand> {
  const { inputBytes: limit = LARGEST_FILE } = options;
  if (path === "-" || path === "/dev/stdin") {
    return { path: "/dev/stdin", bytes: await readStream(process.stdin, "standard input", limit) };
  }
  const stats = tryTo(`read ${path}`, () => statSync(path));
  if (!stats.isFile() && !stats.isDirectory())
    return { path, bytes: await readStream(createReadStream(path), path, limit) };
  const content = readNamedFile(path, options);
  if (content.bytes) return { path, bytes: content.bytes, isUnpacked: content.packedBytes !== undefined };
  throw new SolvepoolError(`${path}: ${content.refusal}`);
}
