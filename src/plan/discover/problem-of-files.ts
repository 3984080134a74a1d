// Where no `--problem` is given: files are a built-in problem's, or else a Kattis package's, or else nobody's.

import { dirname, join, relative, resolve } from "node:path";
import { archiveSuffixOf } from "../../core/archives.ts";
import { isWithin } from "../../core/common-folder.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { isFile, nearest } from "../../core/files.ts";
import type { Request } from "../../core/options.ts";
import { mendable } from "../../core/remedy.ts";
import { listed } from "../../core/words.ts";
import { below, readHead } from "../../engine/sources/file.ts";
import { BUILTIN_IDS, startsLikeBuiltin, tryRecognise } from "../../problems/index.ts";
import { type Discovery, discover } from "./discover.ts";

const HEAD_BYTES = 4096;

/** A damaged one counts too. */
function isBuiltin(bytes: Uint8Array): boolean {
  const head = bytes.subarray(0, HEAD_BYTES);
  return startsLikeBuiltin(head) || tryRecognise(head) !== undefined;
}

/** The package whose data folder holds that folder, as `--problem` would name it. */
function packageAbove(folder: string, cwd: string): string | undefined {
  const root = dirname(nearest("problem.yaml", folder) ?? "");
  if (!isWithin(join(root, "data"), folder)) return undefined;
  // A bare name might be that of a built-in problem.
  return relative(cwd, root).replace(/^[^/.]*$/, "./$&");
}

export function packageOfFile({ path, bytes }: { path: string; bytes: Uint8Array }): string | undefined {
  return isBuiltin(bytes) ? undefined : packageAbove(dirname(resolve(path)), process.cwd());
}

/** The package that is meant, if one is. Files that are nobody's are refused, unless one alone is named. */
export function packageOfFiles(paths: string[], found: Discovery, request: Request): string | undefined {
  const { cwd, decompress } = request;
  // The first file mostly settles it. What an archive holds shows only in the run.
  const isPacked = (path: string): boolean => decompress === true && archiveSuffixOf(path) !== undefined;
  if (found.instances.some((path) => !isPacked(path) && isBuiltin(readHead(below(cwd, path))))) return undefined;
  const { instances } = found.instances.length > 0 ? found : discover(paths, request, false);
  const folders = new Set(instances.map((path) => dirname(resolve(cwd, path))));
  const packages = [...new Set([...folders].flatMap((folder) => packageAbove(folder, cwd) ?? []))];
  if (packages.length > 1) {
    throw new SolvepoolError(`${listed(packages.slice(0, 2))} are different Kattis packages; run one at a time`);
  }
  const isOneFile = paths.length === 1 && isFile(resolve(cwd, paths[0]));
  if (packages.length > 0 || isOneFile || instances.length === 0 || instances.some(isPacked)) return packages[0];
  const advice = "add --problem generic, which compares answers with reference answers";
  throw mendable(`no file in ${listed(paths.slice(0, 3))} is of ${listed(BUILTIN_IDS, "or")}; ${advice}`, {});
}
