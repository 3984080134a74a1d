// A command line, split as a shell would and then run without one.

import { basename, extname, resolve } from "node:path";
import { toText } from "../core/bytes.ts";
import { digest } from "../core/digest.ts";
import { SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { didYouMean } from "../core/keys.ts";
import { getOrAdd } from "../core/lists.ts";
import { requireNoSecret } from "../core/secrets.ts";
import { wordLine } from "../core/words.ts";
import { type Command, PARAMS_PLACEHOLDER, rewritten } from "../engine/protocol.ts";
import { readHead } from "../engine/sources/file.ts";
import { type Version, versionOf } from "./build-step.ts";
import { programFromSources, variablesFor } from "./compile.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { isSourceFile } from "./languages.ts";
import { findProgram, isExecutable, isPath, splitWords } from "./programs.ts";
import { onPath, type Program, readSetOf } from "./read-set.ts";
import { asLiteral, filledIn, type Values } from "./variants.ts";

const inShell = (line: string): string => `sh -c '${line.replaceAll("'", "'\\''")}'`;

function requireNoOperator(line: string): void {
  const unquoted = line.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/gs, "_");
  const operator = /\d?>&\d|&>|\d?>>?|<|\|\|?|&&|;|(?<!\S)&|&(?!\S)/.exec(unquoted)?.[0];
  if (operator)
    throw new SolvepoolError(
      `commands run without a shell, so ${operator} has no effect; use ${inShell(line)}, or quote it if it is meant for the program`,
    );
}

/** A shell's `${name}`, awk's `{print}` and Python's `f"{name}"` are no placeholders. */
function requireFilled(line: string, filled: string[]): void {
  const plain = line.replace(/\bf(\\?["']).*?\1/g, "");
  const names = [...plain.matchAll(/(?<!\$)\{([A-Za-z][\w.-]*)}/g)].map(([, name]) => name);
  const left = names.find((name) => ![...filled, "print", "next", "exit"].includes(name));
  if (left === undefined) return;
  const flag = left === "seed" ? "--seeds" : `--param ${left}=…`;
  throw new SolvepoolError(
    `nothing fills {${left}} in ${line.trim()}; ${flag} fills it in a solver's --cmd, {} is the instance's path, and braces that are meant for the program need a blank inside, as in { ${left} }${didYouMean(left, filled)}`,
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
  if (!isFile(resolve(cwd, program))) return isPath(program) ? "no such file" : "it is not on the PATH";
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

/** A version manager puts another of these behind the same path. */
const KNOWN_TOOL = /^((python|pypy)[\d.]*|node|java|ruby|perl|php|julia|cargo|go)$/;

/** What the variants of a command share, so that each source is built and each tool is asked only once. */
class Shared {
  private readonly versions = new Map<string, Promise<Version>>();
  private readonly builds = new Map<string, Promise<Program>>();

  build(source: string, cwd: string, own: Command["env"]): Promise<Program> {
    const path = resolve(cwd, source);
    const env = variablesFor(path, own);
    return getOrAdd(this.builds, JSON.stringify([source, env]), () => programFromSources([path], cwd, env));
  }

  /** Only a known tool is asked, since any other program might take the question for work. */
  versionOf(program: string, cwd: string, env: Command["env"]): Promise<Version> | undefined {
    const own = Object.entries(env).filter(([name]) => /^PATH$|_(VERSION|TOOLCHAIN)$/.test(name));
    if (!KNOWN_TOOL.test(basename(program))) return undefined;
    const words = [program, basename(program) === "go" ? "version" : "--version"];
    return getOrAdd(this.versions, JSON.stringify([program, own]), () =>
      versionOf(words, cwd, Object.fromEntries(own)),
    );
  }
}

async function resolveCommand({ words, env, cwd }: Command, shared: Shared): Promise<Program> {
  const [first, ...operands] = words;
  const program = findProgram(first, cwd, env.PATH);
  if (!program) throw new SolvepoolError(`cannot run ${first}: ${whyNotRunnable(first, cwd)}`);
  requireInterpreter(program, cwd);
  const source = isPath(first) ? program : undefined;
  const isOnPath = !source && findProgram(first, "/") === program;
  return {
    command: { words: [program, ...operands], env, cwd },
    fingerprint: digest(JSON.stringify(env), source ? fingerprintOf(source) : first, ...operands),
    source,
    asked: [isOnPath ? first : program, ...operands],
    reads: readSetOf([isOnPath ? onPath(first) : program]),
    ...(!source && (await shared.versionOf(program, cwd, env))),
  };
}

async function buildCommand({ words: [source, ...operands], env, cwd }: Command, shared: Shared): Promise<Program> {
  const { command, asked = [], ...built } = await shared.build(source, cwd, env);
  return {
    ...built,
    command: { ...command, words: [...command.words, ...operands], env },
    fingerprint: digest(built.fingerprint, JSON.stringify(env), ...operands),
    asked: [...asked, ...operands],
  };
}

/** A source file is built, even with its run bit set, unless it can run by its own #! line. */
function isToBuild({ words: [first], env, cwd }: Command): boolean {
  if (!isSourceFile(first) || !isFile(resolve(cwd, first))) return false;
  const program = findProgram(first, cwd, env.PATH);
  return !program || (isPath(first) && !/^(#!(?!\[)|.ELF)/.test(toText(readHead(program, 4))));
}

export interface Use {
  /** The names in braces that are filled in later. */
  fills?: string[];
  /** Gives the command that is to run in its place, once its values are filled in. */
  adapt?(command: Command): Command;
}

/** Inside a longer word, such as the script of `sh -c`, they are quoted for a shell. */
function withSwitches(template: Command, switches: string[]): Command {
  const words = template.words.flatMap((word) => (word === PARAMS_PLACEHOLDER ? switches : word));
  return rewritten({ ...template, words }, (word) => word.split(PARAMS_PLACEHOLDER).join(wordLine(switches)));
}

/** The same command, with no need for `{params}`. */
export async function spelledOut(line: string, switches: string[]): Promise<string> {
  const { env, words } = withSwitches(await splitCommand(line, ""), switches);
  return wordLine([...Object.entries(env).map((entry) => entry.join("=")), ...words]);
}

/** Gives the program for any values of its parameters. `switches` are what `{params}` stands for. */
export async function programsFromLine(
  line: string,
  cwd: string,
  { fills = [], adapt = (command) => command }: Use = {},
): Promise<(values: Values, switches?: string[]) => Promise<Program>> {
  const template = await splitCommand(line, cwd);
  const shared = new Shared();
  requireNoOperator(line);
  return async (values, switches) => {
    const whole = switches ? withSwitches(template, switches.map(asLiteral)) : template;
    const command = adapt(rewritten(whole, (word) => filledIn(word, values)));
    requireFilled(line, [...fills, ...(switches ? ["params"] : [])]);
    // A parameter's value may be one.
    requireNoSecret(wordLine([...Object.entries(command.env).map((entry) => entry.join("=")), ...command.words]));
    return (isToBuild(command) ? buildCommand : resolveCommand)(command, shared);
  };
}

export async function programFromLine(line: string, cwd: string, use?: Use): Promise<Program> {
  return (await programsFromLine(line, cwd, use))({});
}
