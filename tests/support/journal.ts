import { sealLine } from "../../src/journal/format.ts";
import type { Sandbox } from "./sandbox.ts";

/** Writes a copy of a journal of one invocation, with its entries changed and sealed again. */
export function editJournal(box: Sandbox, from: string, to: string, edit: (entries) => void): void {
  const lines = box.read(`${from}/journal.ndjson`).trim().split("\n");
  const entries = lines.map((line) => ({ ...JSON.parse(line), seal: undefined }));
  edit(entries);
  const copy = entries.map((entry, number) => `${sealLine(JSON.stringify(entry), { invocation: 1, number })}`);
  box.write({ [`${to}/journal.ndjson`]: copy.join("") });
}
