// Packs several byte arrays into one compressed base64 string, which a JSON message can carry.
import { promisify } from "node:util";
import { deflateRaw, deflateRawSync, inflateRaw, inflateRawSync } from "node:zlib";
import { z } from "zod";
import { errorCode, SolvepoolError } from "../../core/errors.ts";
import { sum } from "../../core/lists.ts";
import { GIB, MIB } from "../../core/units.ts";

export const packedSchema = z.object({
  lengths: z.array(z.int().nonnegative()).refine((lengths) => sum(lengths) <= GIB, "too many bytes"),
  base64: z.string(),
});

type Packed = z.infer<typeof packedSchema>;

/** Smaller data is handled synchronously, since the trip to zlib's threads would cost more than the work. */
const SMALL_BYTES = 64 * 1024;

/** The limit on compressed bytes. Any one instance fits. Redis and a string hold 512 MB, and base64 adds a third. */
const MAX_PACKED_BYTES = 260 * MIB;

export class TooLargeToSend extends SolvepoolError {
  constructor() {
    super(
      `with --redis, an instance and its reference answer, or its answers, may take at most ${MAX_PACKED_BYTES / MIB} MiB when compressed`,
    );
  }
}

async function compress(bytes: Buffer): Promise<Buffer> {
  const deflate = bytes.length < SMALL_BYTES ? deflateRawSync : promisify(deflateRaw);
  try {
    return await deflate(bytes, { level: 1, maxOutputLength: MAX_PACKED_BYTES });
  } catch (error) {
    throw errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? new TooLargeToSend() : error;
  }
}

export async function pack(blobs: Uint8Array[]): Promise<Packed> {
  const lengths = blobs.map((blob) => blob.length);
  if (sum(lengths) > GIB) throw new TooLargeToSend();
  return { lengths, base64: sum(lengths) === 0 ? "" : (await compress(Buffer.concat(blobs))).toString("base64") };
}

export async function unpack({ lengths, base64 }: Packed): Promise<Uint8Array[]> {
  const inflate = sum(lengths) < SMALL_BYTES ? inflateRawSync : promisify(inflateRaw);
  const compressed = Buffer.from(base64, "base64");
  const bytes = base64 === "" ? compressed : await inflate(compressed, { maxOutputLength: sum(lengths) + 1 });
  if (bytes.length !== sum(lengths)) throw new Error("the packed bytes are not as long as they say");
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return bytes.subarray(end - length, end);
  });
}
