// Programs on this machine.
import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import { messageOf, SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import type { Command, Fingerprinted } from "../engine/protocol.ts";
import { digest, type Remarks, stampOfFile } from "./fingerprint.ts";

export interface Program extends Fingerprinted, Remarks {
  command: Command;
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}

export const isPath = (program: string): boolean => /[\\/]/.test(program);

export function findProgram(program: string, cwd: string, searchPath = process.env.PATH ?? ""): string | undefined {
  const folders = isPath(program) ? [""] : searchPath.split(delimiter);
  const names = process.platform === "win32" ? [program, `${program}.exe`] : [program];
  return folders.flatMap((folder) => names.map((name) => resolve(cwd, folder, name))).find(isExecutable);
}

export function stampOfProgram(path: string): string {
  return digest(path, stampOfFile(path));
}

export async function splitWords(line: string): Promise<string[]> {
  const { split } = await import("shlex");
  try {
    return split(line);
  } catch (error) {
    throw new SolvepoolError(`cannot split the command ${line}: ${messageOf(error)}`);
  }
}
