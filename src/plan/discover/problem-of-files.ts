// Recognises the problem where no `--problem` is given: a built-in one, or else a Kattis package, or else generic.

import { dirname, join, relative, resolve } from "node:path";
import { archiveSuffix } from "../../core/archives.ts";
import { SolvepoolError } from "../../core/errors.ts";
import { findUpwards, isFile } from "../../core/files.ts";
import { evenlySpacedIndexes, getOrAdd } from "../../core/lists.ts";
import { asChoice, type Request } from "../../core/options.ts";
import { isWithin } from "../../core/paths.ts";
import { listed } from "../../core/words.ts";
import { BUILTIN_IDS, BUILTINS, guessProblem, startsLikeBuiltin, tryRecognise } from "../../problems/index.ts";
import { type Discovery, discover, HEAD_BYTES, readInstanceHead } from "./discover.ts";
import { splitPath } from "./references.ts";

/** Opening every file costs as much as a quick solver, and unpacking one may cost more. */
const [FILES_SAMPLED, ARCHIVES_SAMPLED] = [2000, 3];

/** Whether the bytes look like an instance of a built-in problem, even a damaged one. */
function isBuiltin(bytes: Uint8Array): boolean {
  const head = bytes.subarray(0, HEAD_BYTES);
  return startsLikeBuiltin(head) || tryRecognise(head) !== undefined;
}

/** Finds the Kattis package whose data folder holds `folder`, and returns it as `--problem` would name it. */
function packageAbove(folder: string, cwd: string): string | undefined {
  const root = dirname(findUpwards("problem.yaml", folder) ?? "");
  if (!isWithin(join(root, "data"), folder)) return undefined;
  // A bare name might be that of a built-in problem.
  return relative(cwd, root).replace(/^[^/.]*$/, "./$&");
}

/** Whether the request names a solver that is not built in. */
function hasUsersSolver({ solvers = [] }: Pick<Request, "solvers">): boolean {
  const builtins = ["default", "all", ...Object.values(BUILTINS).flatMap((problem) => [...problem.solvers.keys()])];
  return solvers.map(asChoice).some((choice) => "cmd" in choice || !builtins.includes(choice.solver));
}

/** Recognises one file's problem, and returns it as `--problem` would name it. Undefined for a built-in problem. */
export function recogniseFileProblem(
  { path, bytes }: { path: string; bytes: Uint8Array },
  request: Pick<Request, "solvers" | "interactor">,
): string | undefined {
  if (!request.interactor && isBuiltin(bytes)) return undefined;
  return packageAbove(dirname(resolve(path)), process.cwd()) ?? (hasUsersSolver(request) ? "generic" : undefined);
}

interface Recognised {
  problem?: string;
  /** An error to throw once the solvers have been checked, since a misspelt solver would cause it too. */
  refusal?: string;
}

/**
 * Samples the files for built-in problems. A user's solver needs a single problem, while built-in solvers recognise
 * each file themselves. Undefined if no sampled file is of a built-in problem.
 */
function builtinAmong(paths: string[], request: Request): Recognised | undefined {
  const most = paths.some(archiveSuffix) ? ARCHIVES_SAMPLED : FILES_SAMPLED;
  const examples = new Map<string, string>();
  const needsOne = hasUsersSolver(request);
  let isAny = false;
  for (const index of evenlySpacedIndexes(paths.length, most)) {
    const head = readInstanceHead(paths[index], request);
    if (examples.has(`${guessProblem(head)}`) || !isBuiltin(head)) continue;
    if (!needsOne) return {};
    const problem = tryRecognise(head);
    if (problem) getOrAdd(examples, problem, () => `${problem} (${paths[index]})`);
    isAny = true;
  }
  if (examples.size < 2) return isAny ? { problem: [...examples.keys()][0] } : undefined;
  return {
    refusal: `the instances mix ${listed([...examples.values()])}; say with --problem which one your solver is for`,
  };
}

/** Recognises a run's problem. Without a user's solver, unknown files are refused, unless just one is named. */
export function recogniseProblem(paths: string[], found: Discovery, request: Request): Recognised {
  const { cwd } = request;
  const builtin = !request.interactor && builtinAmong(found.instances, request);
  if (builtin) return builtin;
  const { instances } = found.instances.length > 0 ? found : discover(paths, request, false);
  const folders = new Set(instances.map((path) => splitPath(path)[0]));
  const packages = [...new Set([...folders].flatMap((folder) => packageAbove(resolve(cwd, folder), cwd) ?? []))];
  if (packages.length > 1) {
    throw new SolvepoolError(`${listed(packages.slice(0, 2))} are different Kattis packages; run one at a time`);
  }
  if (packages.length > 0 || hasUsersSolver(request)) return { problem: packages[0] ?? "generic" };
  if (instances.length === 0 || (paths.length === 1 && isFile(resolve(cwd, paths[0])))) return {};
  throw new SolvepoolError(
    `no file in ${listed(paths.slice(0, 3))} is an instance of ${listed(BUILTIN_IDS, "or")}; give a solver for them with --solver or --cmd`,
  );
}
