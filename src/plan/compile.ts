// Source files to programs. A binary is cached under a digest of its sources, its compiler and its flags.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { renameSync, rmSync } from "node:fs";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { messageOf, SolvepoolError } from "../core/errors.ts";
import { MIB } from "../core/units.ts";
import { listed, shortened } from "../core/words.ts";
import { packageFile } from "../engine/package-files.ts";
import { cacheFolder } from "./cache.ts";
import { findProgram, isExecutable, type Program, splitWords, stampOfProgram } from "./commands.ts";
import { digest, fingerprintOf } from "./fingerprint.ts";
import { LANGUAGES, type Language } from "./languages.ts";

async function findTool({ variable, tools, flags }: Language, source: string, cwd: string): Promise<string[]> {
  const [chosen, ...options] = await splitWords(process.env[variable] ?? "");
  const names = chosen ? [chosen] : tools;
  const found = names.map((name) => findProgram(name, cwd)).find((path) => path !== undefined);
  if (found) return [found, ...options];
  const kind = flags ? "compiler" : "interpreter";
  throw new SolvepoolError(`no ${kind} for ${source}: install ${listed(names, "or")}, or name one in ${variable}`);
}

export async function runBuildStep([tool, ...operands]: string[], cwd: string, subject: string): Promise<void> {
  try {
    await promisify(execFile)(tool, operands, { cwd, maxBuffer: 64 * MIB });
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    throw new SolvepoolError(`${subject} does not compile:\n${shortened(said, 4000)}`);
  }
}

// Not py_compile, which would write into the user's folder.
const PYTHON_SYNTAX_CHECK =
  "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";

/** The first source decides the language, and is the one that an interpreter runs. */
export async function programFromSources(sources: string[], cwd: string): Promise<Program> {
  const [main] = sources;
  const language = LANGUAGES[extname(main)];
  if (!language) throw new SolvepoolError(`${main} is in no language that solvepool can build`);
  const tool = await findTool(language, main, cwd);
  const fingerprint = digest(...(await Promise.all(sources.map(fingerprintOf))));
  const localStamp = digest(stampOfProgram(tool[0]), ...tool, ...(language.flags ?? []));
  if (!language.flags) {
    await runBuildStep([...tool, "-c", PYTHON_SYNTAX_CHECK, main], cwd, main);
    return { command: { words: [...tool, main], env: {}, cwd }, fingerprint, localStamp };
  }
  const binary = join(cacheFolder(), `${digest(fingerprint, localStamp)}${process.platform === "win32" ? ".exe" : ""}`);
  if (!isExecutable(binary)) {
    const draft = `${binary}-${randomUUID()}.exe`;
    try {
      await runBuildStep(
        [...tool, ...language.flags, ...sources, "-o", draft, ...(language.libraries ?? [])],
        cwd,
        main,
      );
      renameSync(draft, binary);
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return { command: { words: [binary], env: {}, cwd }, fingerprint, localStamp };
}

export async function buildLauncher(cwd: string): Promise<{ launcher?: string; lacking?: string }> {
  if (process.platform !== "linux") return { lacking: "measuring them needs Linux" };
  try {
    return { launcher: (await programFromSources([packageFile("workers/launcher.c")], cwd)).command.words[0] };
  } catch (error) {
    if (!(error instanceof SolvepoolError)) throw error;
    const cause = error.message.startsWith("no compiler") ? "none was found" : shortened(error.message, 300);
    return { lacking: `measuring them needs a C compiler, and ${cause}` };
  }
}
