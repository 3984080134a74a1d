// The files that `solve`, `check` and `stress` are given one by one. Each is read into memory, since it may be a pipe.
// An instance gets the same problem and the same reference answer as it would in a `run`.

import { createReadStream, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { withoutArchiveSuffix } from "../core/archives.ts";
import { SolvepoolError, tryTo } from "../core/errors.ts";
import type { Request } from "../core/options.ts";
import type { Content, Item } from "../engine/items.ts";
import { fileTooLargeMessage, LARGEST_FILE } from "../engine/sources/file.ts";
import { readSource } from "../engine/sources/read.ts";
import type { ChosenProblem } from "../plan/chosen-problem.ts";
import { companionFinder, findTestFiles } from "../plan/discover/companions.ts";
import { recogniseFileProblem } from "../plan/discover/problem-of-files.ts";
import { References, requireAnswersAgree } from "../plan/discover/references.ts";
import { packageLayout } from "../plan/discover/test-groups.ts";

export interface Operand {
  /** The path is `/dev/stdin` for standard input. */
  path: string;
  bytes: Uint8Array;
  /** Whether the file is an archive, and `bytes` are its unpacked content. */
  isUnpacked?: boolean;
}

async function readStream(stream: AsyncIterable<Buffer>, name: string, limit: number): Promise<Uint8Array> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of stream) {
    size += part.length;
    if (size > limit) throw new SolvepoolError(`${name}: ${fileTooLargeMessage(size, limit)}`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

type FileOptions = Pick<Request, "inputBytes" | "decompress">;

/** Reads a file, a pipe, or standard input if the path is "-". */
export async function readOperand(path: string, { inputBytes, decompress = true }: FileOptions): Promise<Operand> {
  const limit = inputBytes ?? LARGEST_FILE;
  if (path === "-" || path === "/dev/stdin") {
    return { path: "/dev/stdin", bytes: await readStream(process.stdin, "standard input", limit) };
  }
  const stats = tryTo(`read ${path}`, () => statSync(path));
  if (!stats.isFile() && !stats.isDirectory())
    return { path, bytes: await readStream(createReadStream(path), path, limit) };
  const content = readSource(path, undefined, { cwd: ".", inputBytes, decompress });
  if (content.bytes) return { path, bytes: content.bytes, isUnpacked: content.packedBytes !== undefined };
  throw new SolvepoolError(`${path}: ${content.refusal}`);
}

/** A compressed reference answer is unpacked even under `--no-decompress`, which is only about instances. */
export function readReferenceFile(path: string | undefined, { inputBytes }: FileOptions): Content | undefined {
  return path === undefined ? undefined : readSource(path, undefined, { cwd: ".", inputBytes, decompress: true });
}

/** The instance's file name, less the suffix of an unpacked archive. Standard input and a shell's pipes have none. */
export function operandName({ path, isUnpacked }: Operand): string | undefined {
  if (/^\/(dev\/(stdin|fd\/)|proc\/)/.test(path)) return undefined;
  return basename(isUnpacked ? withoutArchiveSuffix(path) : path);
}

/** Completes the options to a request. Without `--problem`, the problem is recognised from the instance. */
export function requestForOperand(instance: Operand, options: Omit<Request, "cwd">): Request {
  return { ...options, problem: options.problem ?? recogniseFileProblem(instance, options), cwd: process.cwd() };
}

/** What an instance's place on the disk adds to it. `reference` is the path of its reference answer. */
export type Surroundings = { reference?: string } & Pick<Item, "testGroup" | "companions">;

/** `isExcluded` rules out files that only look like the reference answer, such as the answer that is to be judged. */
export function findSurroundings(
  file: string,
  problem: ChosenProblem,
  isExcluded: (path: string) => boolean = () => false,
): Surroundings {
  const path = resolve(file);
  const layout = packageLayout(problem);
  const answers = new References({ cwd: "" }).answersTo(path).filter((answer) => !isExcluded(answer));
  if (problem.spec.kind !== "builtin") requireAnswersAgree(answers, "");
  const [reference] = answers;
  return {
    reference,
    testGroup: layout?.findTestGroup(path),
    companions: layout ? findTestFiles(path, "") : companionFinder("")(path, reference),
  };
}
