// Several byte strings, compressed together into something that JSON can carry.
import { promisify } from "node:util";
import { deflateRaw, deflateRawSync, inflateRaw, inflateRawSync } from "node:zlib";
import { z } from "zod";
import { sum } from "../../core/lists.ts";
import { GIB } from "../../core/units.ts";

export const packedSchema = z.object({
  lengths: z.array(z.int().nonnegative()).refine((lengths) => sum(lengths) <= GIB, "too many bytes"),
  base64: z.string(),
});

type Packed = z.infer<typeof packedSchema>;

/** Below this, the trip to zlib's threads costs more than the work. */
const SMALL_BYTES = 64 * 1024;

export async function pack(blobs: Uint8Array[]): Promise<Packed> {
  const bytes = Buffer.concat(blobs);
  const deflate = bytes.length < SMALL_BYTES ? deflateRawSync : promisify(deflateRaw);
  const base64 = bytes.length === 0 ? "" : (await deflate(bytes, { level: 1 })).toString("base64");
  return { lengths: blobs.map((blob) => blob.length), base64 };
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
