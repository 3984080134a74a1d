// Java, as judges take it: the file may have any name, and the class with `main` is found.

import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { type Build, doesNotCompile, tryBuildStep } from "./build-step.ts";
import { type Method, methodsOf } from "./class-file.ts";
import { findProgram } from "./programs.ts";

const ENTRY_FILE = "main-class";

const classPath = (target: string, env: Build["env"]): string =>
  [target, env.CLASSPATH].filter(Boolean).join(delimiter);

const WITH_ARGUMENTS = "([Ljava/lang/String;)V";
/** The usual entry point, and then those that newer versions of Java also take. */
const ENTRY_POINTS: ((method: Method) => boolean)[] = [
  ({ descriptor, isStatic }) => isStatic && descriptor === WITH_ARGUMENTS,
  ({ descriptor }) => descriptor === WITH_ARGUMENTS || descriptor === "()V",
];

/** The class of that file which has `main`. A class file holds the name of its source. */
function mainClassOf(target: string, file: string): string | undefined {
  const classes = readdirSync(target, { recursive: true, encoding: "utf8" }).flatMap((name) => {
    const content = name.endsWith(".class") ? readFileSync(join(target, name)) : undefined;
    return content?.includes(basename(file))
      ? { name, mains: methodsOf(content).filter((method) => method.name === "main") }
      : [];
  });
  const fitting = ENTRY_POINTS.map((fits) => classes.filter(({ mains }) => mains.some(fits)).map(({ name }) => name));
  const candidates = fitting.find(({ length }) => length > 0) ?? [];
  const names = candidates.map((name) => name.slice(0, -".class".length)).sort((a, b) => a.length - b.length);
  const chosen = names.find((name) => [basename(file, ".java"), "Main"].includes(basename(name))) ?? names[0];
  return chosen?.replaceAll(sep, ".");
}

export async function compileJava(build: Build): Promise<void> {
  const { tool, sources, target, env } = build;
  const [main, ...others] = sources;
  const text = decodeSavedText(readFileSync(main));
  const packageSteps = /^\s*package\s+([\w.]+)\s*;/m.exec(text)?.[1].split(".") ?? [];
  const sourcePath = [dirname(main), resolve(dirname(main), ...packageSteps.map(() => ".."))].join(delimiter);
  const flags = ["-J-Duser.language=en", "-sourcepath", sourcePath, "-cp", classPath(target, env), "-d", target];
  mkdirSync(target);
  const compileAs = async (name: string): Promise<{ ok: boolean; stderr: string; copy: string }> => {
    const copy = join(dirname(target), name);
    writeFileSync(copy, text);
    return { ...(await tryBuildStep([...tool, ...flags, copy, ...others], build)), copy };
  };
  let output = await compileAs(basename(main));
  const rightName = /is public, should be declared in a file named (\S+\.java)/.exec(output.stderr)?.[1];
  if (rightName) output = await compileAs(rightName);
  const { ok, stderr, copy } = output;
  if (!ok) throw doesNotCompile(main, stderr.replaceAll(copy, main));

  const mainClass = mainClassOf(target, copy) ?? others.map((file) => mainClassOf(target, file)).find(Boolean);
  if (!mainClass) throw new SolvepoolError(`${main} has no class with a main method`);
  writeFileSync(join(target, ENTRY_FILE), mainClass);
}

/** With the `java` that belongs to the compiler. */
export function javaWords(target: string, javac: string, env: Build["env"]): string[] {
  const java = findProgram("java", target, dirname(realpathSync(javac))) ?? findProgram("java", target);
  if (!java) throw new SolvepoolError(`there is no java beside ${javac}, nor on the PATH`);
  return [java, "-cp", classPath(target, env), readFileSync(join(target, ENTRY_FILE), "utf8")];
}
