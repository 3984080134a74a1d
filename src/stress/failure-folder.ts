import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { tryTo } from "../core/errors.ts";
import { FAILURE_FILE, FORMAT_VERSION, RUN_FILE } from "../journal/format.ts";
import { writeWhole } from "../journal/whole-file.ts";
import { claimFolder, requireUnused } from "../run/folder.ts";

/** Before the hunt, so that no find is lost to a folder that cannot take it. */
export function requireRoomForFailure(out: string): void {
  requireUnused(out, false, "");
  tryTo(`create the folder ${out}`, () => mkdirSync(out, { recursive: true }));
}

/** Returns the saved file. The run file beside it keeps later runs from taking it for an instance. */
export function saveFailure(input: Uint8Array, out: string | undefined, seed: number): string {
  const { folder, unlock } = claimFolder(out, false);
  try {
    writeWhole(join(folder, FAILURE_FILE), input);
    writeWhole(
      join(folder, RUN_FILE),
      `${JSON.stringify({ format: FORMAT_VERSION, command: "stress", seed }, null, 2)}\n`,
    );
    return join(folder, FAILURE_FILE);
  } finally {
    unlock();
  }
}
