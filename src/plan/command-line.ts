// Turns a command line into a program to run. The line is split as a shell would split it, and runs without a shell. A
// source file in the program's place is built first.

import { basename, extname, resolve } from "node:path";
import { toText } from "../core/bytes.ts";
import { didYouMean } from "../core/did-you-mean.ts";
import { digest } from "../core/digest.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { requireNoSecret } from "../core/secrets.ts";
import { wordLine } from "../core/words.ts";
import { type Command, PARAMS_PLACEHOLDER, rewriteCommand } from "../engine/protocol.ts";
import { readHead } from "../engine/sources/file.ts";
import { askVersion, type Version } from "./build-step.ts";
import { buildVariablesFor, programFromSources } from "./compile.ts";
import { isSourceFile } from "./languages.ts";
import { findProgram, isExecutable, isPath, splitWords } from "./programs.ts";
import { fileFingerprint, onPath, type Program, snapshotReadSet } from "./read-set.ts";
import { asLiteral, fillPlaceholders, type VariantValues } from "./sweep.ts";

/** The command as one line, with its variables in front. */
const commandText = ({ env, words }: Command): string =>
  wordLine([...Object.entries(env).map((entry) => entry.join("=")), ...words]);

function requireNoOperator(line: string): void {
  const unquoted = line.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/gs, "_");
  const operator = /\d?>&\d|&>|\d?>>?|<|\|\|?|&&|;|(?<!\S)&|&(?!\S)/.exec(unquoted)?.[0];
  if (operator)
    throw new SolvepoolError(
      `commands run without a shell, so ${operator} has no effect; use ${wordLine(["sh", "-c", line])}, or quote it if it is meant for the program`,
    );
}

/** Refuses a `{name}` that nothing fills. A shell's `${name}`, awk's `{print}` and Python's `f"{name}"` are fine. */
function requireFilled(line: string, filled: string[]): void {
  const plain = line.replace(/\bf(\\?["']).*?\1/g, "");
  const names = [...plain.matchAll(/(?<!\$)\{([A-Za-z][\w.-]*)}/g)].map(([, name]) => name);
  const unfilled = names.find((name) => ![...filled, "print", "next", "exit"].includes(name));
  if (unfilled === undefined) return;
  const flag = unfilled === "seed" ? "--seeds" : `--param ${unfilled}=…`;
  throw new SolvepoolError(
    `nothing fills {${unfilled}} in ${line.trim()}; ${flag} fills it in a solver's --cmd, {} is the instance's path, and braces that are meant for the program need a blank inside, as in { ${unfilled} }${didYouMean(unfilled, filled)}`,
  );
}

export async function splitCommand(line: string, cwd: string): Promise<Command> {
  const words = await splitWords(line);
  const env: Record<string, string> = {};
  while (/^[A-Za-z_]\w*=/.test(words[0] ?? "")) {
    const [name, ...value] = (words.shift() ?? "").split("=");
    env[name] = value.join("=");
  }
  if (words.length === 0) throw new SolvepoolError(`the command "${line}" names no program`);
  return { words, env, cwd };
}

function whyNotRunnable(program: string, cwd: string): string {
  if (!isFile(resolve(cwd, program)))
    return isPath(program) || isSourceFile(program) ? "no such file" : "it is not on the PATH";
  if (!isExecutable(resolve(cwd, program)) && extname(program) !== "")
    return "the file is not executable; name its interpreter first, or give a module to --solver";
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

/** The tools that are asked for their version, since a version manager can put another behind the same path. */
const KNOWN_TOOL = /^((python|pypy)[\d.]*|node|java|ruby|perl|php|julia|cargo|go)$/;

/** Shared by the variants of a command, so that each source is built and each tool is asked only once. */
class CommandCache {
  private readonly versions = new Map<string, Promise<Version>>();
  private readonly builds = new Map<string, Promise<Program>>();

  build(source: string, cwd: string, commandEnv: Command["env"]): Promise<Program> {
    const path = resolve(cwd, source);
    const env = buildVariablesFor(path, commandEnv);
    return getOrAdd(this.builds, JSON.stringify([source, env]), () => programFromSources([path], cwd, env));
  }

  /** Only a known tool is asked, since any other program might take the question for work. */
  toolVersion(program: string, cwd: string, env: Command["env"]): Promise<Version> | undefined {
    const versionVariables = Object.entries(env).filter(([name]) => /^PATH$|_(VERSION|TOOLCHAIN)$/.test(name));
    if (!KNOWN_TOOL.test(basename(program))) return undefined;
    const words = [program, basename(program) === "go" ? "version" : "--version"];
    return getOrAdd(this.versions, JSON.stringify([program, versionVariables]), () =>
      askVersion(words, cwd, Object.fromEntries(versionVariables)),
    );
  }
}

async function resolveCommand({ words, env, cwd }: Command, cache: CommandCache): Promise<Program> {
  const [first, ...operands] = words;
  const program = findProgram(first, cwd, env.PATH);
  if (!program) throw new SolvepoolError(`cannot run ${first}: ${whyNotRunnable(first, cwd)}`);
  requireInterpreter(program, cwd);
  const source = isPath(first) ? program : undefined;
  const isOnPath = !source && findProgram(first, "/") === program;
  return {
    command: { words: [program, ...operands], env, cwd },
    fingerprint: digest(JSON.stringify(env), source ? fileFingerprint(source) : first, ...operands),
    source,
    asked: [isOnPath ? first : program, ...operands],
    reads: snapshotReadSet([isOnPath ? onPath(first) : program]),
    ...(!source && (await cache.toolVersion(program, cwd, env))),
  };
}

async function buildCommand(
  { words: [source, ...operands], env, cwd }: Command,
  cache: CommandCache,
): Promise<Program> {
  const { command, asked = [], ...built } = await cache.build(source, cwd, env);
  return {
    ...built,
    command: { ...command, words: [...command.words, ...operands], env },
    fingerprint: digest(built.fingerprint, JSON.stringify(env), ...operands),
    asked: [...asked, ...operands],
  };
}

/** A source file is built, even with its run bit set, unless it can run by its own #! line. */
function needsBuild({ words: [first], env, cwd }: Command): boolean {
  if (!isSourceFile(first) || !isFile(resolve(cwd, first))) return false;
  const program = findProgram(first, cwd, env.PATH);
  return !program || (isPath(first) && !/^(#!(?!\[)|.ELF)/.test(toText(readHead(program, 4))));
}

export interface CommandOptions {
  /** The names in braces that are filled in later. */
  fills?: string[];
  /** Rewrites the command once its values are filled in, as for a revision's copy. */
  adapt?(command: Command): Command;
}

/** Puts the switches in the place of `{params}`. Inside a longer word, as with `sh -c`, they are quoted for a shell. */
function withSwitches(template: Command, switches: string[]): Command {
  const words = template.words.flatMap((word) => (word === PARAMS_PLACEHOLDER ? switches : word));
  return rewriteCommand({ ...template, words }, (word) => word.split(PARAMS_PLACEHOLDER).join(wordLine(switches)));
}

/** Returns the same command line with `{params}` written out. */
export async function expandParams(line: string, switches: string[]): Promise<string> {
  return commandText(withSwitches(await splitCommand(line, ""), switches));
}

/** Returns a function from the values of parameters to the program. `switches` are what `{params}` stands for. */
export async function programsFromLine(
  line: string,
  cwd: string,
  { fills = [], adapt = (command) => command }: CommandOptions = {},
): Promise<(values: VariantValues, switches?: string[]) => Promise<Program>> {
  const template = await splitCommand(line, cwd);
  const cache = new CommandCache();
  requireNoOperator(line);
  return async (values, switches) => {
    const whole = switches ? withSwitches(template, switches.map(asLiteral)) : template;
    const command = adapt(rewriteCommand(whole, (word) => fillPlaceholders(word, values)));
    requireFilled(line, [...fills, ...(switches ? ["params"] : [])]);
    // The secret check comes after filling in, since a parameter's value may be a secret.
    requireNoSecret(commandText(command));
    return (needsBuild(command) ? buildCommand : resolveCommand)(command, cache);
  };
}

export async function programFromLine(line: string, cwd: string, use?: CommandOptions): Promise<Program> {
  return (await programsFromLine(line, cwd, use))({});
}
