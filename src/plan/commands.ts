// A command line, split as a shell would and then run without one.
import { accessSync, constants } from "node:fs";
import { delimiter, extname, resolve } from "node:path";
import { toText } from "../core/bytes.ts";
import { messageOf, SolvepoolError } from "../core/errors.ts";
import type { Command, Fingerprinted } from "../engine/protocol.ts";
import { readHead } from "../engine/sources/file.ts";
import { digest, fingerprintOf, stampOfFile } from "./fingerprint.ts";
import { codeNamedIn, isFile } from "./sources.ts";

export interface Program extends Fingerprinted {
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

const isPath = (program: string): boolean => /[\\/]/.test(program);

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

export async function splitCommand(line: string, cwd: string): Promise<Command> {
  const words = await splitWords(line);
  const env: Record<string, string> = {};
  while (/^[A-Za-z_]\w*=/.test(words[0] ?? "")) {
    const [name, ...value] = (words.shift() ?? "").split("=");
    env[name] = value.join("=");
  }
  if (words.length === 0) throw new SolvepoolError(`the command "${line}" names no program`);
  const operator = words.find((word) => /^(\|\|?|&&|[<>]|>>)$/.test(word) && line.split(/\s+/).includes(word));
  if (operator && !/["'\\]/.test(line)) {
    throw new SolvepoolError(`commands run without a shell, so ${operator} has no effect; use sh -c '${line}'`);
  }
  return { words, env, cwd };
}

function whyNotFound(program: string, cwd: string): string {
  if (!isFile(resolve(cwd, program))) return isPath(program) ? "no such file" : "it is not on the PATH";
  if (!isExecutable(resolve(cwd, program)) && extname(program) !== "")
    return "the file is not executable; give a source file to --solver";
  return isPath(program) ? "the file is not executable" : `it is not on the PATH; for the file here write ./${program}`;
}

function requireInterpreter(script: string, cwd: string): void {
  const [line, interpreter] = /^#![ \t]*([^ \t\n]+)[^\n]*/.exec(toText(readHead(script, 256))) ?? [];
  if (line?.endsWith("\r"))
    throw new SolvepoolError(`cannot run ${script}: its #! line ends in CRLF; save it with LF line ends`);
  if (interpreter && !isExecutable(resolve(cwd, interpreter))) {
    throw new SolvepoolError(`cannot run ${script}: its interpreter ${interpreter} is missing`);
  }
}

/** The fingerprint covers every file that the command names, such as an interpreter's script. */
export async function resolveCommand({ words, env, cwd }: Command): Promise<Program> {
  const program = findProgram(words[0], cwd, env.PATH);
  if (!program) throw new SolvepoolError(`cannot run ${words[0]}: ${whyNotFound(words[0], cwd)}`);
  requireInterpreter(program, cwd);
  const parts = words.map((word, index) => {
    const path = resolve(cwd, word);
    return (index > 0 || isPath(word)) && isFile(path) ? fingerprintOf(path) : word;
  });
  // Also what is named inside a word, as in sh -c "./solve | tail -1".
  parts.push(...[...new Set(codeNamedIn(words.slice(1).join(" "), [cwd]))].map(fingerprintOf));
  return {
    command: { words: [program, ...words.slice(1)], env, cwd },
    fingerprint: digest(JSON.stringify(env), ...(await Promise.all(parts))),
    localStamp: isPath(words[0]) ? undefined : stampOfProgram(program),
  };
}
