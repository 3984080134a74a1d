// Finds programs and the files that commands name on this machine, and splits command lines into words.

import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import { attempt, errorMessage, SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { type Command, LITERAL_BRACE_MARK, listCodeParts, type Plan, type SolverSpec } from "../engine/protocol.ts";

export const isExecutable = (path: string): boolean =>
  isFile(path) && attempt(() => accessSync(path, constants.X_OK) ?? true) === true;

export const isPath = (program: string): boolean => /[\\/]/.test(program);

export function findProgram(program: string, cwd: string, searchPath = process.env.PATH ?? ""): string | undefined {
  const folders = isPath(program) ? [""] : searchPath.split(delimiter);
  const names = process.platform === "win32" ? [program, `${program}.exe`] : [program];
  return folders.flatMap((folder) => names.map((name) => resolve(cwd, folder, name))).find(isExecutable);
}

/** The files and programs that a command names, even inside a word, as in `--with=a.cfg` or a line of shell. */
export function filesNamedIn({ words, env, cwd }: Command): string[] {
  const texts = [...words, ...Object.values(env)].map((word) => word.replaceAll(LITERAL_BRACE_MARK, ""));
  const names = new Set(texts.flatMap((text) => [text, ...text.split(/[\s=@:,;<>|&"'()]+/)]));
  return [...names].flatMap((name) =>
    isFile(resolve(cwd, name)) ? resolve(cwd, name) : (findProgram(name, cwd, env.PATH) ?? []),
  );
}

/** The files and programs that any command of the run names. */
export const filesNamedByCommands = (plan: Plan, solvers: SolverSpec[]): string[] =>
  listCodeParts(plan, solvers).flatMap((part) => ("command" in part ? filesNamedIn(part.command) : []));

export async function splitWords(line: string): Promise<string[]> {
  const { split } = await import("shlex");
  try {
    return split(line);
  } catch (error) {
    throw new SolvepoolError(`cannot split the command ${line}: ${errorMessage(error)}`);
  }
}
