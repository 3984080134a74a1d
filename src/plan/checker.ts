// What `--checker` names.
import { resolve } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { listed } from "../core/words.ts";
import { PROTOCOLS, type ProtocolName } from "../engine/checkers/protocols.ts";
import type { CheckerSpec } from "../engine/protocol.ts";
import { isExecutable, resolveCommand, splitCommand } from "./commands.ts";
import { programFromSources } from "./compile.ts";
import { digest } from "./fingerprint.ts";
import { isSourceFile } from "./languages.ts";

export async function chooseChecker(text: string, cwd: string): Promise<CheckerSpec> {
  const names = Object.keys(PROTOCOLS) as ProtocolName[];
  const protocol = names.find((name) => text.startsWith(`${name}:`));
  if (!protocol) {
    const forms = names.map((name) => `${name}:COMMAND`);
    throw new SolvepoolError(`--checker takes ${listed(forms, "or")}, not ${text}`);
  }
  const command = await splitCommand(text.slice(protocol.length + 1), cwd);
  const [first, ...operands] = command.words;
  if (!isSourceFile(first) || isExecutable(resolve(cwd, first)))
    return { protocol, ...(await resolveCommand(command)) };
  const built = await programFromSources([resolve(cwd, first)], cwd);
  return {
    protocol,
    command: { ...command, words: [...built.command.words, ...operands] },
    fingerprint: digest(built.fingerprint, JSON.stringify(command.env), ...operands),
    localStamp: built.localStamp,
  };
}
