// A line's last key is its seal: "INVOCATION.NUMBER.CHECKSUM". The checksum shows a changed byte, and the numbers a
// line that is missing, repeated or out of place. To a reader that knows no seals, it is one more key.
import { createRequire } from "node:module";

export interface Seal {
  /** Higher for a later one. */
  invocation: number;
  /** Of the line in its invocation, from 0. */
  number: number;
}

const SEAL = /,"seal":"(\d+)\.(\d+)\.([\da-f]{8})"\}$/;
const LONGEST_SEAL = 64;
const CLOSING = '00000000"}';

let zlib: (typeof import("node:zlib") & { crc32?(bytes: Uint8Array): number }) | undefined;

function checksumOf(bytes: Uint8Array): string {
  zlib ??= createRequire(import.meta.url)("node:zlib") as NonNullable<typeof zlib>;
  // Before Node 20.15, the CRC-32 is to be had only from the end of a gzip stream.
  const crc = zlib.crc32?.(bytes) ?? zlib.gzipSync(bytes, { level: 0 }).subarray(-8).readUInt32LE();
  return crc.toString(16).padStart(8, "0");
}

/** `json` is an object. The line has its newline. */
export function sealed(json: string, { invocation, number }: Seal): Buffer {
  const line = Buffer.from(`${json.slice(0, -1)},"seal":"${invocation}.${number}.${CLOSING}\n`);
  const covered = line.length - CLOSING.length - 1;
  line.write(checksumOf(line.subarray(0, covered)), covered, "latin1");
  return line;
}

/** Of a line without its newline. */
export function sealOf(line: Buffer): Seal | "broken" | "none" {
  const match = SEAL.exec(line.toString("latin1", Math.max(line.length - LONGEST_SEAL, 0)));
  if (!match) return "none";
  const [, invocation, number, checksum] = match;
  const isWhole = checksum === checksumOf(line.subarray(0, -CLOSING.length));
  return isWhole ? { invocation: Number(invocation), number: Number(number) } : "broken";
}
