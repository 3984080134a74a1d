// What a run has to know of compressed files before it starts.
import { type ArchiveSuffix, archiveSuffixOf, UNPACKERS } from "../../core/archives.ts";
import { SolvepoolError } from "../../core/errors.ts";
import type { Request } from "../../core/options.ts";
import type { Discovery } from "./discover.ts";

function archivesAmong(paths: Iterable<string>): Map<ArchiveSuffix, string> {
  const examples = new Map<ArchiveSuffix, string>();
  for (const path of paths) {
    const suffix = archiveSuffixOf(path);
    if (suffix && !examples.has(suffix)) examples.set(suffix, path);
  }
  return examples;
}

export function archiveWarnings({ decompress }: Request, { archiveTaken, archivePassedOver }: Discovery): string[] {
  if (decompress) return [];
  if (archiveTaken)
    return [`${archiveTaken} is compressed, and solvers get it as it is; --decompress unpacks such files`];
  return archivePassedOver
    ? [`${archivePassedOver} is compressed; with --decompress, it counts as the file inside`]
    : [];
}

export async function requireUnpackers({ instances, references }: Discovery, cwd: string): Promise<void> {
  const { findProgram } = await import("../programs.ts");
  for (const [suffix, path] of archivesAmong([...instances, ...references.values()])) {
    const [program] = UNPACKERS[suffix] ?? [];
    if (program && !findProgram(program, cwd))
      throw new SolvepoolError(`cannot unpack ${path}: ${program} is not on the PATH`);
  }
}
