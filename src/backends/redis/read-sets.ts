// The project files that a worker's tasks read must equal the coordinator's. The worker lists those files with their
// states, and the coordinator compares them. System files differ between machines, and are left out.
//
// Absolute paths differ between machines too, so a file travels as a path from an anchor: a folder that both sides can
// find for themselves.
import { dirname, relative, resolve } from "node:path";
import { isSystemProgram } from "../../core/files.ts";
import { isWithin } from "../../core/paths.ts";
import type { Chunk, ChunkOutcome } from "../../engine/items.ts";
import { STAMPS } from "../../engine/observing/reads.ts";
import { listCodeParts } from "../../engine/protocol.ts";
import type { Done } from "./messages.ts";

type Parts = Pick<Chunk, "plan" | "variants">;

/** The files that a worker read for a chunk, by their absolute paths and with their states. */
export interface WorkerReads {
  /** The files that the chunk's solvers, checker and problem were built or loaded from. */
  planned: [path: string, state: string][];
  /** A worker that cannot observe files lists its data files here. Each counts only if the coordinator has it too. */
  data?: [path: string, state: string][];
  programs: Done["programs"];
  byTasks: (Omit<ChunkOutcome["reads"][number], "reads"> & {
    files: [path: string, state: string][];
    overwrites: boolean;
  })[];
}

/** The anchors are the folder of each part's source, which may lie elsewhere on a worker, and lastly the project. */
function anchorFolders({ plan, variants }: Parts): (string | undefined)[] {
  const sources = listCodeParts(plan, variants.values()).map(({ source }) => source);
  return [...sources.map((path) => (path && !isSystemProgram(path) ? dirname(path) : undefined)), plan.project];
}

export function packReads(
  { planned, data, programs, byTasks }: WorkerReads,
  parts: Parts,
): Pick<Done, "planned" | "data" | "reads" | "programs"> {
  const anchors = anchorFolders(parts);
  const toAnchored = (files: WorkerReads["planned"]): Done["planned"] =>
    files.flatMap(([path, state]): Done["planned"] => {
      const anchor = anchors.findIndex((folder) => folder && isWithin(folder, path));
      return anchor < 0 ? [] : [[anchor, relative(`${anchors[anchor]}`, path), state]];
    });
  return {
    programs,
    planned: toAnchored(planned),
    data: data && toAnchored(data),
    reads: byTasks.map(({ files, ...rest }) => ({ ...rest, files: toAnchored(files) })),
  };
}

function toAbsolute(files: Done["planned"], parts: Parts): WorkerReads["planned"] {
  const anchors = anchorFolders(parts);
  return files.map(([anchor, name, state]) => {
    const path = resolve(anchors[anchor] ?? parts.plan.project, name);
    if (!isWithin(anchors[anchor] ?? parts.plan.project, path)) throw new Error("it names a file outside the project");
    return [path, state];
  });
}

/**
 * Reduces a file's state to its content. The executable bit is dropped, since not every copy keeps it. A state without
 * a digest, such as that of a folder or a missing file, becomes "none".
 */
const contentState = (state: string): string =>
  /^([\da-f]{64}|names )/.test(state) ? state.replace(/x$/, "") : "none";

/** Returns why the worker's results do not count, in words that follow the worker's name, or undefined if they do. */
export function findReadMismatch(done: Done, parts: Parts, fileState: (path: string) => string): string | undefined {
  const data = toAbsolute(done.data ?? [], parts).filter(([file]) => contentState(fileState(file)) !== "none");
  const all = [...toAbsolute([...done.planned, ...done.reads.flatMap(({ files }) => files)], parts), ...data];
  const [path, state] =
    all.find(([file, workerState]) => contentState(fileState(file)) !== contentState(workerState)) ?? [];
  if (path === undefined) return undefined;
  const name = relative(parts.plan.cwd, path);
  return contentState(`${state}`) === "none"
    ? `lacks ${name}, which a task tried to read`
    : `has another version of ${name}`;
}

/** Converts a worker's reads, as if its tasks had read the coordinator's files. */
export function unpackReads(done: Done, parts: Parts): ChunkOutcome["reads"] {
  return done.reads.map(({ files, overwrites, ...rest }) => ({
    ...rest,
    reads: {
      files: new Map(toAbsolute(files, parts).map(([path]) => [path, STAMPS.copy])),
      overwritten: overwrites ? "a file on a worker" : undefined,
      programs: [],
      written: [],
    },
  }));
}
