// `run --watch`: resumes one run whenever a file that it depends on changes. Each resumption is a round. An edit to
// code cuts a round short, and other changes are looked for once the round has ended.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BuildError, PartialRunError, SolvepoolError } from "../../core/errors.ts";
import { readPathStamp } from "../../engine/observing/reads.ts";
import { killSupervised } from "../../engine/processes/supervisor.ts";
import type { RunView } from "../../export/report.ts";
import { planningListeners } from "../../plan/observer.ts";
import { resolveReadPath } from "../../plan/read-set.ts";
import { SCHEDULES } from "../../schedule/index.ts";
import { type BatchOptions, executeBatch } from "../batch.ts";
import { WatchedFiles } from "./watched-files.ts";

const POLL_MS = { code: 25, data: 200 };
/** Polling slows down so as to take at most this share of a core. */
const MAX_POLLING_SHARE = 0.05;
/** A save is over when its file has not changed for this long. */
const STILL_MS = 15;
/** The longest wait for a save. A missing file is waited for too, since it may be half way through a rename. */
const MAX_SAVE_MS = 300;

interface WatchOptions extends BatchOptions {
  signal: AbortSignal;
  /** Is called after each round, unless a change has cut it short. `files` is the number of files being watched. */
  onRound(outcome: RunView | SolvepoolError, files: number): void;
  onChange(path: string): void;
}

/** Calls `look` until it returns a path. Returns undefined if the signal fires first. */
async function pollUntilFound(
  look: () => string | undefined,
  everyMs: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  for (let waitMs = everyMs; ; ) {
    await sleep(waitMs, undefined, { signal }).catch(() => {});
    if (signal.aborted) return undefined;
    const began = performance.now();
    const found = look();
    if (found !== undefined) return found;
    waitMs = Math.max(everyMs, (performance.now() - began) / MAX_POLLING_SHARE);
  }
}

async function waitUntilSaved(path: string): Promise<void> {
  const deadline = performance.now() + MAX_SAVE_MS;
  for (let stamp = ""; (stamp !== readPathStamp(path) || !existsSync(path)) && performance.now() < deadline; ) {
    stamp = readPathStamp(path);
    await sleep(STILL_MS);
  }
}

/**
 * Runs rounds until the signal fires. The first round survives only a failed build, since any other error there is
 * likely a mistake in the command. Later rounds report any SolvepoolError, and wait for the next change.
 */
export async function watchBatch(options: WatchOptions): Promise<void> {
  const { signal, onRound, onChange } = options;
  if (options.redis !== undefined)
    throw new SolvepoolError(
      "--watch does not work with --redis: a worker runs only the code that it was started with",
    );
  const watched = new WatchedFiles();
  planningListeners.add(watched.noteRead);
  let { out, resume } = options;
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const round = new AbortController();
    const endRound = (): void => round.abort();
    signal.addEventListener("abort", endRound);
    const endRoundOnChange = (look: () => string | undefined, everyMs: number): Promise<string | undefined> =>
      pollUntilFound(look, everyMs, round.signal).finally(endRound);
    let codeChange: Promise<string | undefined> | undefined;
    /** Starts polling the code, unless this round already does. */
    const pollCode = (): Promise<string | undefined> => {
      codeChange ??= endRoundOnChange(() => watched.findChangedCode(), POLL_MS.code);
      return codeChange;
    };
    watched.beginRound(options.paths ?? []);
    try {
      const run = await executeBatch(SCHEDULES.run, {
        ...options,
        out,
        resume,
        signal: round.signal,
        failuresFirst: true,
        async onRequest(request) {
          if (request.slurm !== undefined)
            throw new SolvepoolError("--watch does not work with --slurm: every edit would submit the jobs again");
          // A module may hang while it loads, so an edit can end planning too. But a `--build` is left to finish, since
          // it changes watched files itself.
          if (request.build || isFirst) return;
          round.signal.addEventListener("abort", killSupervised);
          pollCode();
        },
        onPlanned(workload) {
          options.onPlanned?.(workload);
          round.signal.removeEventListener("abort", killSupervised);
          watched.notePlan(workload);
          pollCode();
        },
      });
      out = run.report.out;
      resume = true;
      await watched.noteEnd(run.report.finished);
      if (run.report.finished || signal.aborted) onRound(run, watched.size);
    } catch (error) {
      if (!(error instanceof (isFirst ? BuildError : SolvepoolError))) {
        endRound();
        throw error;
      }
      if (error instanceof PartialRunError) {
        out = error.folder;
        resume = true;
      }
      const wasCutShort = round.signal.aborted;
      await watched.noteFailure();
      if (!wasCutShort) onRound(error, watched.size);
    }
    const changes = await Promise.all([pollCode(), endRoundOnChange(() => watched.findChangedData(), POLL_MS.data)]);
    signal.removeEventListener("abort", endRound);
    const path = changes[0] ?? changes[1];
    if (path === undefined) return;
    await waitUntilSaved(path);
    onChange(resolveReadPath(path));
  }
}
