import { basename, extname, posix } from "node:path";
import type { Request } from "../../core/options.ts";
import { mendable } from "../../core/remedy.ts";
import type { Discovery } from "./discover.ts";
import { matcherOf } from "./file-rules.ts";

/** A shell makes `--solver sols/*.py` one solver and many paths. A `--cmd` may well take sources as its instances. */
export async function requireNoSources(
  { paths = [], solvers = [], include }: Request,
  found: Discovery,
): Promise<void> {
  const isPlain = (path: string): boolean => /\.(in|txt)$/.test(path) || !path.includes(".");
  const included = matcherOf(include);
  const named = paths.filter((path) => !isPlain(path) && !included?.(basename(path), path, path));
  if (
    named.length === 0 ||
    (solvers.length > 0 && solvers.every((choice) => typeof choice === "object" && "cmd" in choice))
  )
    return;
  const { isSolverFile } = await import("../languages.ts");
  const taken = new Set(found.instances.filter((path) => isSolverFile(path) && !found.references.has(path)));
  const source = named.find((path) => taken.has(posix.normalize(path)));
  if (source === undefined) return;
  throw mendable(
    `${source} is a source file, and would run as an instance; each solver needs its own --solver, even after a wildcard. ` +
      `If it is an instance, add --include '*${extname(source)}'`,
    {},
  );
}
