// Starts a run again when an attempt at it cannot be trusted to its end.

import { EarlierJobsEnded, PartialRunError } from "../core/errors.ts";
import { isUnobserved } from "../engine/protocol.ts";
import { FileChanged, type RestartHint } from "../plan/read-set.ts";
import type { Workload } from "../plan/workload.ts";
import { CannotObserveError } from "../schedule/task-reads.ts";

/** The options that a restart reads or changes. */
export interface Restartable {
  out?: string;
  resume?: boolean;
  jobs?: number;
  redis?: string;
  signal?: AbortSignal;
  onNotice?(message: string): void;
  onPlanned?(workload: Workload): void;
}

const MAX_RESTARTS = 4;

/**
 * Makes an attempt at a run. If a file changes meanwhile, the run starts again as `--resume` would, so that all its
 * results come from one version of the file. It also starts again, without the observer, if a program cannot be observed.
 */
export async function withRestarts<Options extends Restartable, Outcome>(
  given: Options,
  attemptRun: (options: Options, restartHints: RestartHint[]) => Promise<Outcome>,
): Promise<Outcome> {
  let options = given;
  let isUnobservedHere = false;
  const restartHints: RestartHint[] = [];
  const onPlanned = (workload: Workload): void => {
    isUnobservedHere = given.redis === undefined && isUnobserved(workload);
    given.onPlanned?.(workload);
  };
  for (let restarts = 0; ; restarts++) {
    try {
      return await attemptRun({ ...options, onPlanned }, restartHints);
    } catch (error) {
      const cause = error instanceof PartialRunError ? error.cause : error;
      if (cause instanceof EarlierJobsEnded) continue;
      if (!(cause instanceof FileChanged || cause instanceof CannotObserveError) || given.signal?.aborted) throw error;
      if (restarts === MAX_RESTARTS) {
        (error as Error).message +=
          `, again and again; if your solver writes it, or it does not matter, resume with --assume-same and its name or its folder`;
        throw error;
      }
      if (error instanceof PartialRunError) options = { ...options, out: error.folder, resume: true };
      if (cause instanceof CannotObserveError) (await import("../plan/observer.ts")).giveUpObserving();
      else restartHints.push(cause.restartHint);
      // Without the observer, the changed file may be a scratch file that tasks share, so they must take turns.
      const serially = isUnobservedHere && Number(options.jobs) > 1 ? ", with one task at a time" : "";
      if (isUnobservedHere) options = { ...options, jobs: 1 };
      given.onNotice?.(`${cause.message}, so the run starts again${serially}`);
    }
  }
}
