// Which files a run's programs were, and what built them.
import { shellLine } from "../core/words.ts";
import { type CheckerSpec, fileOf, type SolverSpec } from "../engine/protocol.ts";
import type { RunStart } from "../record/entries.ts";

export interface Provenance {
  path?: string;
  sha256?: string;
  /** With its flags. */
  compiler?: string;
  /** What the compiler or the interpreter says of itself. */
  toolVersion?: string;
}

export function provenanceOf({ sha256 }: RunStart, part: SolverSpec | CheckerSpec): Provenance {
  const [path, { compiler, toolName }] = [fileOf(part), part];
  return { path, sha256: path && sha256?.[path], compiler: compiler && shellLine(compiler), toolVersion: toolName };
}

export const sourcesOf = ({ sources = [], sha256 }: RunStart): { path: string; sha256?: string; solver?: string }[] =>
  sources.map(({ path, solver }) => ({ path, sha256: sha256?.[path], solver }));
