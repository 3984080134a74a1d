// What `--checker` names.
import { SolvepoolError } from "../core/errors.ts";
import { listed } from "../core/words.ts";
import { PROTOCOLS, type ProtocolName } from "../engine/checkers/protocols.ts";
import type { CheckerSpec } from "../engine/protocol.ts";
import { programFromLine } from "./commands.ts";
import type { Remarks } from "./fingerprint.ts";

export async function chooseChecker(text: string, cwd: string): Promise<CheckerSpec & Remarks> {
  const names = Object.keys(PROTOCOLS) as ProtocolName[];
  const protocol = names.find((name) => text.startsWith(`${name}:`));
  if (!protocol) {
    const forms = names.map((name) => `${name}:COMMAND`);
    throw new SolvepoolError(`--checker takes ${listed(forms, "or")}, not ${text}`);
  }
  return { protocol, ...(await programFromLine(text.slice(protocol.length + 1), cwd)) };
}
