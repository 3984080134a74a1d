// `run --watch`: the same run, resumed whenever something that it rests on changes.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BuildError, SolvepoolError } from "../../core/errors.ts";
import { readPathStamp } from "../../engine/observing/reads.ts";
import { killSupervised } from "../../engine/processes/supervisor.ts";
import type { RunView } from "../../export/report.ts";
import { planningListeners } from "../../plan/observer.ts";
import { resolveReadPath } from "../../plan/read-set.ts";
import { SCHEDULES } from "../../schedule/index.ts";
import { type BatchOptions, BrokenOff, executeBatch } from "../batch.ts";
import { Followed } from "./followed.ts";

const LOOK_MS = { code: 25, data: 200 };
/** Looking takes at most this share of a core. */
const MOST_BUSY = 0.05;
/** A save is over when its file has been still for so long. One that is missing may be half way through a rename. */
const [STILL_MS, MISSING_MS] = [15, 300];

export interface WatchOptions extends BatchOptions {
  signal: AbortSignal;
  /** Not called for a round that a change has cut short. */
  onRound(outcome: RunView | SolvepoolError, files: number): void;
  onChange(path: string): void;
}

/** Undefined once the signal has fired. */
async function firstFound(
  look: () => string | undefined,
  everyMs: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  for (let waitMs = everyMs; ; ) {
    await sleep(waitMs, undefined, { signal }).catch(() => {});
    if (signal.aborted) return undefined;
    const [began, found] = [performance.now(), look()];
    if (found !== undefined) return found;
    waitMs = Math.max(everyMs, (performance.now() - began) / MOST_BUSY);
  }
}

async function untilSaved(path: string): Promise<void> {
  const deadline = performance.now() + MISSING_MS;
  for (let stamp = ""; (stamp !== readPathStamp(path) || !existsSync(path)) && performance.now() < deadline; ) {
    stamp = readPathStamp(path);
    await sleep(STILL_MS);
  }
}

/** Goes on until the signal fires. A mistake in the command itself ends it at once. */
export async function watchBatch(options: WatchOptions): Promise<void> {
  const { signal, onRound, onChange } = options;
  if (options.redis !== undefined)
    throw new SolvepoolError(
      "--watch does not work with --redis: a worker runs only the code that it was started with",
    );
  const followed = new Followed();
  planningListeners.add(followed.noteRead);
  let { out, resume } = options;
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const round = new AbortController();
    const end = (): void => round.abort();
    signal.addEventListener("abort", end);
    const change = (look: () => string | undefined, everyMs: number): Promise<string | undefined> =>
      firstFound(look, everyMs, round.signal).finally(end);
    let codeChange: Promise<string | undefined> | undefined;
    followed.begin(options.paths ?? []);
    try {
      const run = await executeBatch(SCHEDULES.run, {
        ...{ ...options, out, resume, signal: round.signal, failuresFirst: true },
        async onRequest(request) {
          // A build changes what is followed, and is best left to end. A module may hang while it loads.
          if (request.build || isFirst) return;
          round.signal.addEventListener("abort", killSupervised);
          codeChange ??= change(() => followed.changedCode(), LOOK_MS.code);
        },
        onPlanned(workload) {
          options.onPlanned?.(workload);
          round.signal.removeEventListener("abort", killSupervised);
          followed.notePlan(workload);
          codeChange ??= change(() => followed.changedCode(), LOOK_MS.code);
        },
      });
      [out, resume] = [run.report.out, true];
      await followed.noteEnd(run.report.finished);
      if (run.report.finished || signal.aborted) onRound(run, followed.size);
    } catch (error) {
      if (!(error instanceof (isFirst ? BuildError : SolvepoolError))) {
        end();
        throw error;
      }
      if (error instanceof BrokenOff) [out, resume] = [error.folder, true];
      const wasCutShort = round.signal.aborted;
      await followed.noteFailure();
      if (!wasCutShort) onRound(error, followed.size);
    }
    codeChange ??= change(() => followed.changedCode(), LOOK_MS.code);
    const changes = await Promise.all([codeChange, change(() => followed.changedData(), LOOK_MS.data)]);
    signal.removeEventListener("abort", end);
    const path = changes[0] ?? changes[1];
    if (path === undefined) return;
    await untilSaved(path);
    onChange(resolveReadPath(path));
  }
}
