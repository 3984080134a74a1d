// Finds and builds a package's output validator. The package must not change, so a validator with a build script or
// with constants is built in a copy.

import { randomUUID } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { digest } from "../../core/digest.ts";
import { SolvepoolError, tryTo } from "../../core/errors.ts";
import { isFile, isFolder, readTextOrEmpty } from "../../core/files.ts";
import { type Built, buildOnce } from "../build-cache.ts";
import { runBuildStep } from "../build-step.ts";
import { cacheFolder, useInCache } from "../cache.ts";
import { newTrace, programFromSources } from "../compile.ts";
import { countedVariables } from "../environment.ts";
import { isSourceFile } from "../languages.ts";
import { fileFingerprint, type Program } from "../read-set.ts";
import { asWords, type Package, visibleNamesIn, withConstants } from "./settings.ts";

function filesBelow(path: string): string[] {
  const names = isFolder(path) ? readdirSync(path, { recursive: true, encoding: "utf8" }) : [""];
  return names
    .map((name) => join(path, name))
    .filter(isFile)
    .sort();
}

/** Returns the file's bytes with the package's constants filled in. Latin-1 keeps all other bytes as they are. */
function contentWithConstants(pack: Package, file: string): Buffer {
  const replace = (name: string): string => Buffer.from(withConstants(pack, name)).toString("latin1");
  return Buffer.from(readFileSync(file, "latin1").replace(/\{\{[\w.]+}}/g, replace), "latin1");
}

function usesConstants(pack: Package, files: string[]): boolean {
  return (
    "constants" in pack.settings && files.some((file) => !contentWithConstants(pack, file).equals(readFileSync(file)))
  );
}

/** Copies the validator into the cache and runs `script` there. The copy never moves: a script may record its path. */
async function buildInCopy(pack: Package, path: string, constants: string[], script?: string): Promise<Built> {
  const trace = await newTrace();
  const make = async (): Promise<string> => {
    const copy = useInCache(join(cacheFolder(), `validator-${randomUUID()}`, basename(path)));
    try {
      tryTo(`copy ${path}`, () => {
        cpSync(path, copy, { recursive: true, dereference: true });
        for (const file of filesBelow(copy))
          if (usesConstants(pack, [file])) replaceFile(file, contentWithConstants(pack, file));
      });
      if (script) await runBuildStep(["sh", "-c", script], { cwd: copy, trace }, path);
      return copy;
    } catch (error) {
      rmSync(dirname(copy), { recursive: true, force: true });
      throw error;
    }
  };
  const command = [...constants, JSON.stringify(countedVariables())];
  return buildOnce({ cache: cacheFolder(), command, sources: filesBelow(path), trace, isSelfContained: true, make });
}

/** Removes the file before writing it, since the copy of a read-only file is read-only too. */
function replaceFile(file: string, content: Buffer): void {
  rmSync(file);
  writeFileSync(file, content, { mode: 0o755 });
}

const BUILD_SCRIPT = "if [ -f build ]; then chmod +x build && ./build; fi && chmod +x run";

/** Runs a folder as a Python package, so that both its plain and its relative imports work. */
const AS_PACKAGE = `import os, runpy, sys
folder = os.path.dirname(sys.argv.pop(1))
sys.path[:1] = [os.path.dirname(folder), folder]
runpy.run_module(os.path.basename(folder), run_name="__main__", alter_sys=True)`;

async function buildFromSources(pack: Package, path: string, cwd: string): Promise<Program> {
  if (!isFolder(path)) return programFromSources([path], cwd);
  const sources = visibleNamesIn(pack, path)
    .map((name) => join(path, name))
    .filter(isSourceFile);
  const scripts = sources.filter((source) => /\.py3?$/.test(source));
  const main =
    scripts.length === 1 ? scripts[0] : scripts.find((script) => /^(__)?main(__)?\.py3?$/i.test(basename(script)));
  if (sources.length === 0 || (scripts.length > 0 && !main)) {
    throw new SolvepoolError(`${path}: a validator needs sources with one entry point, or a run script`);
  }
  const entry = main ?? sources.find((source) => basename(source) === "main.rs");
  // The first source decides the language, and only a C++ compiler links both C and C++.
  const isC = (source: string): number => Number(source.endsWith(".c"));
  const program = await programFromSources(entry ? [entry] : sources.sort((a, b) => isC(a) - isC(b)), cwd);
  const isPackage =
    entry?.endsWith("__main__.py") && scripts.some((script) => /^\s*from\s+\./m.test(readTextOrEmpty(script)));
  if (isPackage) program.command.words.splice(-1, 0, "-B", "-c", AS_PACKAGE);
  return program;
}

export async function buildValidator(pack: Package, path: string, cwd: string): Promise<Program> {
  const names = visibleNamesIn(pack, path);
  const isScripted = ["build", "run"].some((name) => isFile(join(path, name)));
  if (!isScripted && names.length === 1) return buildValidator(pack, join(path, names[0]), cwd);
  const files = filesBelow(path);
  const constants = usesConstants(pack, files) ? [JSON.stringify(pack.settings.constants)] : [];
  if (!isScripted && constants.length === 0) return buildFromSources(pack, path, cwd);
  const fingerprint = digest(...files.map(fileFingerprint), ...constants);
  const { target, reads } = await buildInCopy(pack, path, constants, isScripted ? BUILD_SCRIPT : undefined);
  const identity = { source: undefined, asked: [path, ...constants] };
  if (isScripted) return { command: { words: [join(target, "run")], env: {}, cwd }, fingerprint, ...identity, reads };
  const built = await buildFromSources(pack, target, cwd);
  const { files: others = [], programs = [] } = built.reads ?? {};
  return { ...built, ...identity, reads: { ...reads, programs, files: new Map([...others, ...reads.files]) } };
}

/** Returns the validator's `path`, if any. `unused` names a validator folder that the settings do not enable. */
export function findValidator(pack: Package): { path?: string; unused?: string } {
  const { folder, settings, isLegacy } = pack;
  const [validation] = asWords(settings.validation);
  if (visibleNamesIn(pack, join(folder, "output_validator")).length > 0) {
    return isLegacy && validation === "default"
      ? { unused: "output_validator/" }
      : { path: join(folder, "output_validator") };
  }
  const names = visibleNamesIn(pack, join(folder, "output_validators")).filter(
    (name) => !/^README|\.(md|txt)$/i.test(name),
  );
  // Drafts of the newer format had this folder, and no `validation`.
  const isCustom = validation === "custom" || (!isLegacy && validation !== "default" && names.length > 0);
  if (!isCustom) return { unused: names.length > 0 ? "output_validators/" : undefined };
  if (names.length === 1) return { path: join(folder, "output_validators", names[0]) };
  throw new SolvepoolError(`${folder} must have one program in output_validators/, and has ${names.length}`);
}
