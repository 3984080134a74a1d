// Java, as judges take it: the file may have any name, and the class with `main` is found.

import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve, sep } from "node:path";
import { SolvepoolError } from "../core/errors.ts";
import { decodeSavedText } from "../core/saved-encoding.ts";
import { type Build, doesNotCompile, tryBuildStep } from "./build-step.ts";
import { findProgram } from "./programs.ts";

const [TEXT, LONG, DOUBLE] = [1, 5, 6];
/** The size in bytes of each kind of constant but TEXT, by its tag. */
const CONSTANT_BYTES: Record<number, number> = {
  3: 4,
  4: 4,
  5: 8,
  6: 8,
  7: 2,
  8: 2,
  9: 4,
  10: 4,
  11: 4,
  12: 4,
  15: 3,
  16: 2,
  17: 4,
  18: 4,
  19: 2,
  20: 2,
};
const STATIC = 0x8;

interface Method {
  name: string;
  descriptor: string;
  isStatic: boolean;
}

/** Reads a class file as far as its methods. Chapter 4 of the JVM's specification has the layout. */
function readMethods(bytes: Buffer): Method[] {
  let offset = 8;
  /** Moves past so many bytes, and returns where they start. */
  const skip = (count: number): number => {
    offset += count;
    return offset - count;
  };
  const readU16 = (): number => bytes.readUInt16BE(skip(2));
  const texts: string[] = [];
  for (let index = 1, count = readU16(); index < count; index++) {
    const tag = bytes[skip(1)];
    const start = skip(tag === TEXT ? readU16() : CONSTANT_BYTES[tag]);
    if (tag === TEXT) texts[index] = bytes.toString("utf8", start, offset);
    if (tag === LONG || tag === DOUBLE) index++;
  }
  // Skips the class's flags, name and superclass, and then its interfaces.
  skip(6);
  skip(2 * readU16());
  const readMembers = (): Method[] =>
    Array.from({ length: readU16() }, () => {
      const member = { isStatic: (readU16() & STATIC) !== 0, name: texts[readU16()], descriptor: texts[readU16()] };
      for (let attributes = readU16(); attributes > 0; attributes--) skip(bytes.readUInt32BE(skip(6) + 2));
      return member;
    });
  // The fields come first, in the same layout as the methods.
  readMembers();
  return readMembers();
}

/** A file in the target that holds the name of the class to run. */
const ENTRY_FILE = "main-class";

const classPath = (target: string, env: Build["env"]): string =>
  [target, env.CLASSPATH].filter(Boolean).join(delimiter);

const WITH_ARGUMENTS = "([Ljava/lang/String;)V";
/** Tests for the usual entry point, and then for the forms that newer versions of Java also accept. */
const ENTRY_POINTS: ((method: Method) => boolean)[] = [
  ({ descriptor, isStatic }) => isStatic && descriptor === WITH_ARGUMENTS,
  ({ descriptor }) => descriptor === WITH_ARGUMENTS || descriptor === "()V",
];

/** Finds the class with `main` among those compiled from a source file. A class file holds the name of its source. */
function findMainClass(target: string, file: string): string | undefined {
  const classes = readdirSync(target, { recursive: true, encoding: "utf8" }).flatMap((name) => {
    const content = name.endsWith(".class") ? readFileSync(join(target, name)) : undefined;
    return content?.includes(basename(file))
      ? { name, mains: readMethods(content).filter((method) => method.name === "main") }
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

  const mainClass = findMainClass(target, copy) ?? others.map((file) => findMainClass(target, file)).find(Boolean);
  if (!mainClass) throw new SolvepoolError(`${main} has no class with a main method`);
  writeFileSync(join(target, ENTRY_FILE), mainClass);
}

/** The command that runs the target, with the `java` that belongs to the compiler. */
export function javaWords(target: string, javac: string, env: Build["env"]): string[] {
  const java = findProgram("java", target, dirname(realpathSync(javac))) ?? findProgram("java", target);
  if (!java) throw new SolvepoolError(`there is no java beside ${javac}, nor on the PATH`);
  return [java, "-cp", classPath(target, env), readFileSync(join(target, ENTRY_FILE), "utf8")];
}
