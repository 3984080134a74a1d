// Source files to programs.

import { realpathSync } from "node:fs";
import { dirname, sep } from "node:path";
import { at, SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { requireNoSecret } from "../core/secrets.ts";
import { listed, shortened } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import { LITERAL } from "../engine/protocol.ts";
import { buildOnce, isSystemFile } from "./build-cache.ts";
import { type Build, runBuildStep, versionOf } from "./build-step.ts";
import { cacheFolderFor } from "./cache.ts";
import { type Code, digest, digestFile, fingerprintOf } from "./fingerprint.ts";
import { type Language, languageOf, variablesOf } from "./languages.ts";
import { findProgram, type Program, splitWords, stampOfProgram } from "./programs.ts";
import { pythonPathOf } from "./sources.ts";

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

function extended(stamp: string, files: string[]): string {
  return files.length === 0 ? stamp : digest(stamp, ...files.map(digestFile).sort());
}

/** The first source decides the language, and is the one that an interpreter runs. */
export async function programFromSources(
  sources: string[],
  cwd: string,
  env = variablesFor(sources[0], {}),
  asksVersion = true,
): Promise<Program> {
  const [main] = sources;
  const language = languageOf(main);
  if (!language) throw new SolvepoolError(`${main} is in no language that solvepool can build`);
  const { compile, runtime, syntaxCheck, buildVariables = [], version = "--version" } = language;
  const { program, tool } = await findTool(language, main, cwd, env);
  const compiler = [...buildVariables.flatMap((name) => (env[name] ? `${name}=${env[name]}` : [])), ...tool];
  at(`the flags for ${main}`, () => requireNoSecret(compiler.join(" ")));
  // Go takes no flag before its command, and chooses its version by the module.
  const [words, folder] = main.endsWith(".go") ? [[program[0]], dirname(main)] : [program, cwd];
  const asking = asksVersion ? versionOf([...words, version], folder, env) : undefined;
  const [code, pythonPath]: [Code, string[]] = [{}, pythonPathOf({ words: [], env, cwd })];
  const fingerprint = digest(...(await Promise.all(sources.map((source) => fingerprintOf(source, code, pythonPath)))));
  const localStamp = digest(stampOfProgram(tool[0]), ...tool);
  if (!compile) {
    if (syntaxCheck) await runBuildStep([...tool, ...syntaxCheck, main], cwd, main, env);
    const command = { words: [...tool, main], env: {}, cwd, runtime };
    return { command, fingerprint, localStamp, ...(await asking), code };
  }
  const { toolVersion, toolName } = (await asking) ?? {};
  const variables = buildVariables.map((name) => env[name] ?? "");
  // Only a flag or a variable of the user's can make the working directory matter.
  const from = Object.values(env).some(Boolean) ? cwd : "";
  const { target, read } = await buildOnce(
    cacheFolderFor(main),
    [localStamp, from, ...variables, ...sources],
    digest(fingerprint, localStamp, toolVersion ?? "", ...variables),
    async (draft) => [...sources, ...(await compile({ tool, sources, target: draft, cwd, env }))],
  );
  const found = read.filter((path) => !isSystemFile(path) && isFile(path)).map((path) => realpathSync(path));
  const others = [...new Set(found)].filter((path) => !(path in code));
  // A search path shows in the files that were read, and these in none.
  const flagged = buildVariables
    .filter((name) => env[name] && !name.endsWith("PATH"))
    .map((name) => `${name}=${env[name]}`);
  // The project's own files are the same on every machine, and a library's elsewhere may not be.
  const roots = [cwd, dirname(main)].map((folder) => realpathSync(folder) + sep);
  const own = others.filter((path) => roots.some((root) => path.startsWith(root)));
  return {
    command: { words: language.words?.(target, tool[0], env) ?? [target], env: {}, cwd, runtime },
    fingerprint: extended(fingerprint, own),
    localStamp: extended(
      flagged.length > 0 ? digest(localStamp, ...flagged) : localStamp,
      others.filter((path) => !own.includes(path)),
    ),
    ...{ toolVersion, toolName, compiler },
    sources: { ...code, ...Object.fromEntries(own.map((path) => [path, { stamp: "", content: digestFile(path) }])) },
  };
}

export async function buildLauncher(cwd: string): Promise<{ launcher?: string; lacking?: string }> {
  if (process.platform !== "linux") return { lacking: "measuring them needs Linux" };
  try {
    // The user's flags are meant for solvers.
    const { command } = await programFromSources(
      [packageFile("workers/launcher/main.c")],
      cwd,
      { CC: process.env.CC ?? "" },
      false,
    );
    return { launcher: command.words[0] };
  } catch (error) {
    if (!(error instanceof SolvepoolError)) throw error;
    const cause = error instanceof MissingTool ? "none was found" : shortened(error.message, 300);
    return { lacking: `measuring them needs a C compiler, and ${cause}` };
  }
}
