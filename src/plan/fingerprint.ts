import { readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest, digestFile, sha256 } from "../core/digest.ts";
import { attempt, tryTo } from "../core/errors.ts";
import { textOf, withFile } from "../core/files.ts";
import { MIB } from "../core/units.ts";
import { stampOfPath } from "../engine/observing/reads.ts";
import { sha256In } from "../record/file-table.ts";
import { cacheFolder, useInCache } from "./cache.ts";

/** Of the file that a part starts from. */
export const fingerprintOf = (path: string): string => digest(tryTo(`read ${path}`, () => digestFile(path)));

function hashed(path: string, size: number): string {
  const [hash, memory] = [sha256(), Buffer.allocUnsafe(Math.min(size + 1, MIB))];
  withFile(path, "r", (file) => {
    for (let count = readSync(file, memory); count > 0; count = readSync(file, memory))
      hash.update(memory.subarray(0, count));
  });
  return hash.digest("hex");
}

/** As `sha256sum` prints it. That of a large file, such as Node or a compiler, is kept in the cache under its stamp. */
export function sha256OfFile(path: string, size: number): string {
  if (size < MIB) return hashed(path, size);
  const stamp = stampOfPath(path);
  const entry = useInCache(join(cacheFolder(), `${digest(path, stamp)}.sha256`));
  const known = sha256In(textOf(entry));
  const sum = known ?? hashed(path, size);
  if (!known && stampOfPath(path) === stamp) attempt(() => writeFileSync(entry, sum));
  return sum;
}
