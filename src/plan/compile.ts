// Source files to programs.
import { readFileSync, realpathSync } from "node:fs";
import { dirname, extname, sep } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { isFile } from "../core/files.ts";
import { listed, shortened } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import { buildOnce, isSystemFile } from "./build-cache.ts";
import { runBuildStep } from "./build-step.ts";
import { type Code, digest, digestFile, fingerprintOf } from "./fingerprint.ts";
import { LANGUAGES, type Language } from "./languages.ts";
import { findProgram, type Program, splitWords, stampOfProgram } from "./programs.ts";

class MissingTool extends SolvepoolError {}

async function findTool({ variable, tools, compile }: Language, source: string, cwd: string): Promise<string[]> {
  const [chosen, ...options] = process.env[variable] ? await splitWords(process.env[variable]) : [];
  const names = chosen ? [chosen] : tools;
  const found = names.map((name) => findProgram(name, cwd)).find((path) => path !== undefined);
  if (found) return [found, ...options];
  const kind = compile ? "compiler" : "interpreter";
  throw new MissingTool(`no ${kind} for ${source}: install ${listed(names, "or")}, or name one in ${variable}`);
}

/** It is not defined for all, since some solvers use it the other way round. */
function onlineJudgeHint({ onlineJudge }: Language, files: string[]): string | undefined {
  const [name] = onlineJudge.split("=");
  if (`${name}=${process.env[name]}`.includes("ONLINE_JUDGE") && process.env[name]) return undefined;
  return files.some((path) => readFileSync(path).includes("ONLINE_JUDGE"))
    ? `its source mentions ONLINE_JUDGE, which is not defined; to define it, put ${onlineJudge} before the command`
    : undefined;
}

function extended(stamp: string, files: string[]): string {
  return files.length === 0 ? stamp : digest(stamp, ...files.map(digestFile).sort());
}

/** The first source decides the language, and is the one that an interpreter runs. */
export async function programFromSources(sources: string[], cwd: string): Promise<Program> {
  const [main] = sources;
  const language = LANGUAGES[extname(main)];
  if (!language) throw new SolvepoolError(`${main} is in no language that solvepool can build`);
  const { compile, runtime, syntaxCheck, searchPaths = [] } = language;
  const tool = [...(await findTool(language, main, cwd)), ...(language.flags ?? [])];
  const code: Code = {};
  const fingerprint = digest(...(await Promise.all(sources.map((source) => fingerprintOf(source, code)))));
  const localStamp = digest(stampOfProgram(tool[0]), ...tool);
  if (!compile) {
    if (syntaxCheck) await runBuildStep([...tool, ...syntaxCheck, main], cwd, main);
    const failureHint = onlineJudgeHint(language, Object.keys(code));
    return { command: { words: [...tool, main], env: {}, cwd, runtime }, fingerprint, localStamp, code, failureHint };
  }
  const searched = searchPaths.map((name) => process.env[name] ?? "");
  // Only a flag or a variable of the user's can make the working directory matter.
  const from = process.env[language.variable] || searched.join("") ? cwd : "";
  const { target, read } = await buildOnce(
    [localStamp, from, ...searched, ...sources],
    digest(fingerprint, localStamp, ...searched),
    async (draft) => [...sources, ...(await compile({ tool, sources, target: draft, cwd }))],
  );
  const found = read.filter((path) => !isSystemFile(path) && isFile(path)).map((path) => realpathSync(path));
  const others = [...new Set(found)].filter((path) => !(path in code));
  // The project's own files are the same on every machine, and a library's elsewhere may not be.
  const roots = [cwd, dirname(main)].map((folder) => realpathSync(folder) + sep);
  const own = others.filter((path) => roots.some((root) => path.startsWith(root)));
  return {
    command: { words: language.words?.(target, tool[0]) ?? [target], env: {}, cwd, runtime },
    fingerprint: extended(fingerprint, own),
    localStamp: extended(
      localStamp,
      others.filter((path) => !own.includes(path)),
    ),
    failureHint: onlineJudgeHint(language, [...Object.keys(code), ...own]),
  };
}

export async function buildLauncher(cwd: string): Promise<{ launcher?: string; lacking?: string }> {
  if (process.platform !== "linux") return { lacking: "measuring them needs Linux" };
  try {
    return { launcher: (await programFromSources([packageFile("workers/launcher/main.c")], cwd)).command.words[0] };
  } catch (error) {
    if (!(error instanceof SolvepoolError)) throw error;
    const cause = error instanceof MissingTool ? "none was found" : shortened(error.message, 300);
    return { lacking: `measuring them needs a C compiler, and ${cause}` };
  }
}
