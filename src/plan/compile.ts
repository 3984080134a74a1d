// Makes programs from source files: finds the language's tool, and compiles through the build cache.

import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../core/digest.ts";
import { SolvepoolError, withErrorPlace } from "../core/errors.ts";
import { requireNoSecret } from "../core/secrets.ts";
import { listed, shortened } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import { LITERAL_BRACE_MARK } from "../engine/protocol.ts";
import { buildOnce, compileInto } from "./build-cache.ts";
import { askVersion, type Build, runBuildStep } from "./build-step.ts";
import { cacheFolder, cacheFolderFor } from "./cache.ts";
import { countedVariables } from "./environment.ts";
import { detectLanguage, LANGUAGES, type Language } from "./languages.ts";
import { observerFor, Trace } from "./observer.ts";
import { findProgram, splitWords } from "./programs.ts";
import { fileFingerprint, onPath, type Program } from "./read-set.ts";
import { shareBuild } from "./shared-builds.ts";

class MissingTool extends SolvepoolError {}

type Variables = Build["env"];

/**
 * Finds the compiler or interpreter. `program` is its path, with any further words of a variable such as CC. `tool`
 * adds the user's flags, and then those of the language's default flags that the user has not overridden.
 */
async function findTool(
  language: Language,
  source: string,
  cwd: string,
  env: Variables,
): Promise<{ program: string[]; tool: string[] }> {
  const { variable, tools, compile, flags = [], flagVariables = [] } = language;
  const wordsInVariable = async (name: string): Promise<string[]> => (env[name] ? splitWords(env[name]) : []);
  const [[chosen, ...words], ...more] = await Promise.all([variable, ...flagVariables].map(wordsInVariable));
  const names = chosen ? [chosen] : tools;
  const found = names.map((name) => findProgram(name, cwd, env.PATH)).find((path) => path !== undefined);
  if (!found) {
    const kind = compile ? "compiler" : "interpreter";
    throw new MissingTool(`no ${kind} for ${source}: install ${listed(names, "or")}, or name one in ${variable}`);
  }
  const given = [...words, ...more.flat()];
  const defaults = flags.filter(([, overriddenBy]) => !given.some((word) => overriddenBy.test(word)));
  return { program: [found, ...words], tool: [found, ...given, ...defaults.flatMap(([flag]) => flag.split(" "))] };
}

/** The variables on which a build of the source depends. A command's variables override the environment's. */
export function buildVariablesFor(source: string, commandEnv: Variables): Variables {
  const language = detectLanguage(source);
  const names = language
    ? [language.variable, ...(language.flagVariables ?? []), ...(language.buildVariables ?? [])]
    : [];
  const inherited = names.map((name) => [name, commandEnv[name] ?? process.env[name]]);
  return Object.fromEntries(
    [...inherited, ["PATH", commandEnv.PATH]].flatMap(([name, value]) =>
      value === undefined ? [] : [[name, value.replaceAll(LITERAL_BRACE_MARK, "")]],
    ),
  );
}

/** Makes a trace for a step of planning. It observes the step if this machine can. */
export async function newTrace(isCompiler = false): Promise<Trace> {
  return new Trace(await observerFor((await buildLauncher()).launcher), isCompiler);
}

/** The first source decides the language, and is the one that an interpreter runs. */
export async function programFromSources(
  sources: string[],
  cwd: string,
  env = buildVariablesFor(sources[0], {}),
): Promise<Program> {
  return shareBuild([sources, cwd, env], () => makeProgram(sources, cwd, env));
}

async function makeProgram(sources: string[], cwd: string, env: Variables): Promise<Program> {
  const [main] = sources;
  const language = detectLanguage(main);
  if (!language) throw new SolvepoolError(`${main} is in no language that solvepool can build`);
  const { compile, runtime, syntaxCheck = [], buildVariables = [], version = "--version" } = language;
  const { program, tool } = await findTool(language, main, cwd, env);
  const compiler = [...buildVariables.flatMap((name) => (env[name] ? `${name}=${env[name]}` : [])), ...tool];
  withErrorPlace(`the flags for ${main}`, () => requireNoSecret(compiler.join(" ")));
  // Go takes no flag before its command, and chooses its version by the go.mod above the source.
  const [words, folder] = main.endsWith(".go") ? [[program[0]], dirname(main)] : [program, cwd];
  const toolVersion = askVersion([...words, version], folder, env);
  const fingerprint = digest(...sources.map(fileFingerprint));
  // `asked` has only the tool's name. Its path is in the read set, and may differ between logins.
  const asked = [basename(tool[0]), ...tool.slice(1), ...sources];
  const knownReads = [...sources, findProgram(asked[0], cwd) === tool[0] ? onPath(asked[0]) : tool[0]];
  if (!compile) {
    // The syntax check reads other files than a task does, so it is not observed.
    const check = (): Promise<void> => runBuildStep([...tool, ...syntaxCheck, main], { cwd, env }, main);
    const [, reads] = await new Trace(undefined).record(knownReads, check);
    const command = { words: [...tool, main], env: {}, cwd, runtime };
    return { command, fingerprint, source: main, asked, reads, ...(await toolVersion) };
  }
  const cache = cacheFolderFor(main);
  const trace = await newTrace(true);
  const { target, content, reads } = await buildOnce({
    cache,
    trace,
    sources: knownReads,
    command: [...asked, cwd, JSON.stringify([env, countedVariables()])],
    make: () => compileInto(cache, (draft) => compile({ tool, sources, target: draft, cwd, env, trace })),
  });
  return {
    command: { words: language.words?.(target, tool[0], env) ?? [target], env: {}, cwd, runtime },
    fingerprint,
    source: main,
    asked,
    reads,
    compiler,
    ...(await toolVersion),
    builtDigest: reads.isWhole ? undefined : content,
  };
}

/** Compiles `main.c` of a folder in workers/. `lacking` says why that cannot be done. */
export const buildHelper = (name: string, flags: string[]): Promise<{ target?: string; lacking?: string }> =>
  shareBuild([name], () => makeHelper(name, flags));

async function makeHelper(name: string, flags: string[]): Promise<{ target?: string; lacking?: string }> {
  const cwd = packageFile(`workers/${name}`);
  const main = join(cwd, "main.c");
  const cache = cacheFolder();
  const language = LANGUAGES[".c"] as Language;
  try {
    // Only CC is passed on, since the user's flags are meant for solvers.
    const { tool } = await findTool(language, main, process.cwd(), { CC: process.env.CC ?? "" });
    return await buildOnce({
      cache,
      command: tool,
      trace: new Trace(undefined),
      isSelfContained: true,
      sources: readdirSync(cwd).map((name) => join(cwd, name)),
      make: () => compileInto(cache, (draft) => runBuildStep([...tool, ...flags, main, "-o", draft], { cwd }, main)),
    });
  } catch (error) {
    if (!(error instanceof SolvepoolError)) throw error;
    const cause = error instanceof MissingTool ? "none was found" : shortened(error.message, 300);
    return { lacking: `needs a C compiler, and ${cause}` };
  }
}

/** Compiles the C program that starts and measures solvers. `lacking` says why there is none. */
export async function buildLauncher(): Promise<{ launcher?: string; lacking?: string }> {
  if (process.platform !== "linux") return { lacking: "measuring them needs Linux" };
  const { target, lacking } = await buildHelper("launcher", ["-pthread"]);
  return { launcher: target, lacking: lacking && `measuring them ${lacking}` };
}
