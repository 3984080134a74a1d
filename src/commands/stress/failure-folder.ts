import { join } from "node:path";
import { tryTo } from "../../core/errors.ts";
import { makeFolder } from "../../core/files.ts";
import { jsonText } from "../../core/words.ts";
import { FAILURE_ANSWER_FILE, FAILURE_FILE, FORMAT_VERSION, RUN_FILE } from "../../journal/format.ts";
import { writeWhole } from "../../journal/output-files.ts";
import { claimFolder, requireUnused } from "../run-folder.ts";

/** Before the hunt, so that no find is lost to a folder that cannot take it. */
export function requireRoomForFailure(out: string): void {
  requireUnused(out, false, { resumes: false });
  tryTo(`create the folder ${out}`, () => makeFolder(out));
}

/** Returns the saved instance. The run file beside it keeps later runs from taking it for one of theirs. */
export function saveFailure(
  input: Uint8Array,
  reference: Uint8Array | undefined,
  out: string | undefined,
  seed: number,
): string {
  const { folder, unlock } = claimFolder(out, false);
  try {
    writeWhole(join(folder, FAILURE_FILE), input);
    if (reference) writeWhole(join(folder, FAILURE_ANSWER_FILE), reference);
    writeWhole(join(folder, RUN_FILE), jsonText({ format: FORMAT_VERSION, command: "stress", seed }));
    return join(folder, FAILURE_FILE);
  } finally {
    unlock();
  }
}
