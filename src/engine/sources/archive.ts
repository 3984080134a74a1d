// Unpacks a compressed file in memory, and never past the limit on an instance's size.

import { createRequire } from "node:module";
import { type ArchiveSuffix, UNPACKERS } from "../../core/archives.ts";
import { describeCause, errorCode, errorMessage, SolvepoolError } from "../../core/errors.ts";
import { MIB, threeDigits } from "../../core/units.ts";
import type { Content } from "../items.ts";
import { logExcerpt } from "../logs.ts";

function tooLarge(limit: number): Content {
  return { refusal: `it unpacks to more than the limit of ${threeDigits(limit / MIB)} MiB; see --input-limit` };
}

const damaged = (cause: string): Content => ({ refusal: `the archive is damaged: ${cause}` });

/** Loads a module of Node on demand. Most runs unpack nothing, and would only start more slowly. */
const requireLazily = (name: string) => createRequire(import.meta.url)(name);

const firstLine = (stderr: Uint8Array): string => logExcerpt(stderr).trim().split("\n")[0];

function gunzip(packed: Uint8Array, limit: number): Content {
  const { gunzipSync }: typeof import("node:zlib") = requireLazily("node:zlib");
  const options = { info: true, maxOutputLength: limit, chunkSize: Math.min(Math.max(4 * packed.length, 1024), MIB) };
  try {
    const { buffer, engine } = gunzipSync(packed, options) as unknown as {
      buffer: Buffer;
      engine: { bytesWritten: number };
    };
    return packed.subarray(engine.bytesWritten).some(Boolean)
      ? damaged("other bytes follow its data")
      : { bytes: buffer };
  } catch (error) {
    return errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(limit) : damaged(errorMessage(error));
  }
}

function unpackWith([program, ...words]: string[], packed: Uint8Array, limit: number): Content {
  const { spawnSync }: typeof import("node:child_process") = requireLazily("node:child_process");
  // The unpacker is detached, so that a signal for the run's process group does not end it.
  const options = { input: packed, maxBuffer: limit, killSignal: "SIGKILL", detached: true } as const;
  const { error, status, signal, stdout, stderr } = spawnSync(program, words, options);
  if (errorCode(error) === "ENOBUFS") return tooLarge(limit);
  // A warning on stderr, such as one about trailing bytes, means that something was left out.
  if (status === 0 && !error && stderr.length === 0) return { bytes: stdout };
  if (status !== null) return damaged(firstLine(stderr) || `${program} exits with ${status}`);
  // The remaining failures are the machine's fault and not the file's, so they end the run.
  if (errorCode(error) === "ENOENT") throw new SolvepoolError(`${program} is not on the PATH`);
  throw new SolvepoolError(
    signal ? `${program} was killed by ${signal}` : `cannot run ${program}: ${describeCause(error)}`,
  );
}

export function unpack(content: Content, suffix: ArchiveSuffix, limit: number): Content {
  if (!content.bytes) return content;
  const words = UNPACKERS[suffix];
  let unpacked = damaged("it is empty");
  if (content.bytes.length > 0)
    unpacked = words ? unpackWith(words, content.bytes, limit) : gunzip(content.bytes, limit);
  const size = unpacked.bytes?.length;
  return { size, modified: content.modified, packedBytes: content.bytes.length, ...unpacked };
}
