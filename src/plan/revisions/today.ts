// What goes into today's copy beside the tracked files, and what runs from it beside the solvers.

import { dirname, resolve } from "node:path";
import { ancestorsOf, isWithin } from "../../core/common-folder.ts";
import { originalOf } from "../../core/copy-paths.ts";
import { attempt } from "../../core/errors.ts";
import { isFile, isFolder } from "../../core/files.ts";
import type { Request } from "../../core/options.ts";
import { JOURNAL_FILE } from "../../journal/format.ts";
import { isBuiltinId } from "../../problems/index.ts";
import { cacheFolder } from "../cache.ts";
import { discover } from "../discover/discover.ts";
import { isPartOfProgram } from "../languages.ts";
import { planningListeners } from "../observer.ts";
import { filesNamedIn } from "../programs.ts";
import { readSetOf } from "../read-set.ts";
import type { Copy, Ground } from "./copy.ts";

/** All that git does not ignore, but for instances, solvepool's own output, and what a build has `made` in another copy. */
export function untrackedCode({ tree, cwd, packages, kept }: Ground, request: Request, made: string[]): string[] {
  const found = attempt(() => tree.untracked.size > 0 && discover(request.paths ?? [], request, false));
  const given = [found ? [found.instances, [...found.references.values()]] : [], request.export ?? []].flat(2);
  const runs = [...tree.untracked].flatMap((path) => (path.endsWith(`/${JOURNAL_FILE}`) ? dirname(path) : []));
  const leftOut = new Set([
    ...given.map((path) => resolve(request.cwd, path)),
    ...runs.filter((folder) => !isWithin(folder, cwd)),
    ...[...made.map(originalOf), ...packages, cacheFolder()],
  ]);
  const code = [...tree.untracked].filter((path) => !ancestorsOf(path).some((other) => leftOut.has(other)));
  // `--watch` follows what the copy is made from.
  for (const listener of planningListeners)
    listener(
      readSetOf([...tree.tracked, ...code.filter(isPartOfProgram), ...kept].filter((path) => !leftOut.has(path))),
    );
  return code;
}

/** The checker, the oracle and a problem's module each come from today's copy, if that has all the files that they name. */
export async function withHelpersIn(today: () => Promise<Copy>, request: Request): Promise<Request> {
  const { cwd, checker, oracle, problem = "generic" } = request;
  const module = problem !== "generic" && !isBuiltinId(problem) && resolve(cwd, problem);
  if (!checker && !oracle && !(module && !isFolder(module))) return request;
  const copy = await today();
  const countIn = (folder: string, text = ""): number => filesNamedIn({ words: [text], env: {}, cwd: folder }).length;
  const inCopy = (line: string | undefined, home = cwd): [string | undefined, string] => {
    const [moved, place] = [line && copy.withOwnPaths(line), copy.workingFolder(home)];
    return countIn(place, moved) >= countIn(home, line) ? [moved, place] : [line, home];
  };
  const place = module && copy.pathOf(module);
  const built = { ...request, problem: place && isFile(place) ? place : request.problem };
  [built.checker, built.checkerCwd] = inCopy(checker, request.checkerCwd);
  [built.oracle, built.oracleCwd] = inCopy(oracle, request.oracleCwd);
  return built;
}
