// Source files to programs.

import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../core/digest.ts";
import { at, SolvepoolError } from "../core/errors.ts";
import { requireNoSecret } from "../core/secrets.ts";
import { listed, shortened } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import { LITERAL } from "../engine/protocol.ts";
import { buildOnce, compileInto } from "./build-cache.ts";
import { type Build, runBuildStep, versionOf } from "./build-step.ts";
import { cacheFolder, cacheFolderFor } from "./cache.ts";
import { countedVariables } from "./environment.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { LANGUAGES, type Language, languageOf, variablesOf } from "./languages.ts";
import { observerFor, Trace } from "./observer.ts";
import { findProgram, splitWords } from "./programs.ts";
import { onPath, type Program } from "./read-set.ts";

class MissingTool extends SolvepoolError {}

type Variables = Build["env"];

/** The program with the words of its variable, and then the whole line, with those of the language's flags that the user leaves open. */
async function findTool(
  language: Language,
  source: string,
  cwd: string,
  env: Variables,
): Promise<{ program: string[]; tool: string[] }> {
  const { variable, tools, compile, flags = [], flagVariables = [] } = language;
  const wordsOf = async (name: string): Promise<string[]> => (env[name] ? splitWords(env[name]) : []);
  const [[chosen, ...words], ...more] = await Promise.all([variable, ...flagVariables].map(wordsOf));
  const names = chosen ? [chosen] : tools;
  const found = names.map((name) => findProgram(name, cwd, env.PATH)).find((path) => path !== undefined);
  if (!found) {
    const kind = compile ? "compiler" : "interpreter";
    throw new MissingTool(`no ${kind} for ${source}: install ${listed(names, "or")}, or name one in ${variable}`);
  }
  const given = [...words, ...more.flat()];
  const open = flags.filter(([, rivals]) => !given.some((word) => rivals.test(word)));
  return { program: [found, ...words], tool: [found, ...given, ...open.flatMap(([flag]) => flag.split(" "))] };
}

/** Those on which a build in that language depends. A command's own come before the environment's. */
export function variablesFor(source: string, own: Variables): Variables {
  const language = languageOf(source);
  const inherited = (language ? variablesOf(language) : []).map((name) => [name, own[name] ?? process.env[name]]);
  return Object.fromEntries(
    [...inherited, ["PATH", own.PATH]].flatMap(([name, value]) =>
      value === undefined ? [] : [[name, value.replaceAll(LITERAL, "")]],
    ),
  );
}

/** For a step of planning. */
export async function newTrace(isCompiler = false): Promise<Trace> {
  return new Trace(await observerFor((await buildLauncher()).launcher), isCompiler);
}

/** The first source decides the language, and is the one that an interpreter runs. */
export async function programFromSources(
  sources: string[],
  cwd: string,
  env = variablesFor(sources[0], {}),
): Promise<Program> {
  const [main] = sources;
  const language = languageOf(main);
  if (!language) throw new SolvepoolError(`${main} is in no language that solvepool can build`);
  const { compile, runtime, syntaxCheck = [], buildVariables = [], version = "--version" } = language;
  const { program, tool } = await findTool(language, main, cwd, env);
  const compiler = [...buildVariables.flatMap((name) => (env[name] ? `${name}=${env[name]}` : [])), ...tool];
  at(`the flags for ${main}`, () => requireNoSecret(compiler.join(" ")));
  // Go takes no flag before its command, and chooses its version by the module.
  const [words, folder] = main.endsWith(".go") ? [[program[0]], dirname(main)] : [program, cwd];
  const asking = versionOf([...words, version], folder, env);
  const fingerprint = digest(...sources.map(fingerprintOf));
  // The tool's own place is in the read set, and may differ between logins.
  const asked = [basename(tool[0]), ...tool.slice(1), ...sources];
  const known = [...sources, findProgram(asked[0], cwd) === tool[0] ? onPath(asked[0]) : tool[0]];
  if (!compile) {
    // What the check reads is not what a task does, so it is not observed.
    const check = (): Promise<void> => runBuildStep([...tool, ...syntaxCheck, main], { cwd, env }, main);
    const [, reads] = await new Trace(undefined).of(known, check);
    const command = { words: [...tool, main], env: {}, cwd, runtime };
    return { command, fingerprint, source: main, asked, reads, ...(await asking) };
  }
  const [cache, trace] = [cacheFolderFor(main), await newTrace(true)];
  const { target, content, reads } = await buildOnce({
    ...{ cache, trace, sources: known },
    command: [...asked, cwd, JSON.stringify([env, countedVariables()])],
    make: () => compileInto(cache, (draft) => compile({ tool, sources, target: draft, cwd, env, trace })),
  });
  return {
    command: { words: language.words?.(target, tool[0], env) ?? [target], env: {}, cwd, runtime },
    ...{ fingerprint, source: main, asked, reads, compiler, ...(await asking) },
    builtDigest: reads.isWhole ? undefined : content,
  };
}

export async function buildLauncher(): Promise<{ launcher?: string; lacking?: string }> {
  if (process.platform !== "linux") return { lacking: "measuring them needs Linux" };
  const cwd = packageFile("workers/launcher");
  const [main, cache, language] = [join(cwd, "main.c"), cacheFolder(), LANGUAGES[".c"] as Language];
  try {
    // The user's flags are meant for solvers.
    const { tool } = await findTool(language, main, process.cwd(), { CC: process.env.CC ?? "" });
    const { target } = await buildOnce({
      ...{ cache, command: tool, trace: new Trace(undefined), isSelfContained: true },
      sources: readdirSync(cwd).map((name) => join(cwd, name)),
      make: () => compileInto(cache, (draft) => runBuildStep([...tool, "-pthread", main, "-o", draft], { cwd }, main)),
    });
    return { launcher: target };
  } catch (error) {
    if (!(error instanceof SolvepoolError)) throw error;
    const cause = error instanceof MissingTool ? "none was found" : shortened(error.message, 300);
    return { lacking: `measuring them needs a C compiler, and ${cause}` };
  }
}
