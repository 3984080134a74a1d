// A compressed file, unpacked in memory and never past the limit on an instance's size.
import { spawnSync } from "node:child_process";
import { gunzipSync } from "node:zlib";
import { type ArchiveSuffix, UNPACKERS } from "../../core/archives.ts";
import { causeOf, codeOf, messageOf, SolvepoolError } from "../../core/errors.ts";
import { MIB, threeDigits } from "../../core/units.ts";
import { lastWords } from "../logs.ts";
import type { Content } from "../protocol.ts";

function tooLarge(limit: number): Content {
  return { refusal: `it unpacks to more than the limit of ${threeDigits(limit / MIB)} MiB; see --input-limit` };
}

const damaged = (cause: string): Content => ({ refusal: `the archive is damaged: ${cause}` });

function gunzip(packed: Uint8Array, limit: number): Content {
  try {
    return {
      bytes: gunzipSync(packed, {
        maxOutputLength: limit,
        chunkSize: Math.min(Math.max(4 * packed.length, 1024), MIB),
      }),
    };
  } catch (error) {
    return codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(limit) : damaged(messageOf(error));
  }
}

function unpackWith([program, ...words]: string[], packed: Uint8Array, limit: number): Content {
  const { error, status, signal, stdout, stderr } = spawnSync(program, words, {
    input: packed,
    maxBuffer: limit,
    killSignal: "SIGKILL",
  });
  if (codeOf(error) === "ENOBUFS") return tooLarge(limit);
  if (status === 0 && !error) return { bytes: stdout };
  if (status !== null) return damaged(lastWords(stderr).trim().split("\n")[0] || `${program} exits with ${status}`);
  // That says nothing about the file.
  throw new SolvepoolError(signal ? `${program} was killed by ${signal}` : `cannot run ${program}: ${causeOf(error)}`);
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
