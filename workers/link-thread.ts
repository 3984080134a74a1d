// A thread of `merge`. It gives files a second name, or copies them where the disk allows no hard link.
//
// A message has sources and targets in turn, with zero bytes between them. An empty message asks how many of all the
// sources were missing.

import { constants, copyFileSync, existsSync, linkSync } from "node:fs";
import { dirname } from "node:path";
import { parentPort } from "node:worker_threads";
import { errorCode, tryTo } from "../src/core/errors.ts";
import { makeFolder } from "../src/core/files.ts";

/** Returns whether the source exists. */
function linkOrCopy(from: string, to: string): boolean {
  try {
    linkSync(from, to);
  } catch (error) {
    if (!existsSync(from)) return false;
    // An instance's tasks share the oracle's answer.
    if (errorCode(error) === "EEXIST") return true;
    const isFolderMissing = errorCode(error) === "ENOENT";
    tryTo(`copy ${from} to ${to}`, () =>
      isFolderMissing ? makeFolder(dirname(to)) : copyFileSync(from, to, constants.COPYFILE_FICLONE),
    );
    return !isFolderMissing || linkOrCopy(from, to);
  }
  return true;
}

let missing = 0;

parentPort?.on("message", (message: string | undefined) => {
  if (message === undefined) parentPort?.postMessage(missing);
  const paths = message?.split("\0") ?? [];
  for (let at = 0; at < paths.length; at += 2) if (!linkOrCopy(paths[at], paths[at + 1])) missing++;
});
