// Only the observer keeps tasks from overwriting each other's scratch files. Without it, tasks run one at a time,
// unless the user gives `--jobs`.

import type { Backend } from "../backends/backend.ts";
import { withSerialFallback } from "../backends/serial-fallback.ts";
import { isUnobserved } from "../engine/protocol.ts";
import type { Planned } from "../plan/plan.ts";

const serialNotice = (cause: string, jobs: number): string =>
  `files cannot be observed${cause}, so one task runs at a time; if tasks share no scratch file, give --jobs ${jobs}`;

/** Lowers a default number of jobs to 1, with a notice, if the tasks are unobserved. */
export function safeJobs(
  planned: Pick<Planned, "plan" | "variants">,
  jobs: number,
  onNotice?: (message: string) => void,
): number {
  if (jobs === 1 || !isUnobserved(planned)) return jobs;
  const cause = planned.plan.launcher ? "" : " without Linux and a C compiler";
  onNotice?.(serialNotice(cause, jobs));
  return 1;
}

/** Wraps a pool, so that it falls back to one task at a time once a program turns out to be unobservable. */
export function safePool(pool: Backend, jobs: number, onNotice?: (message: string) => void): Backend {
  return jobs === 1 ? pool : withSerialFallback(pool, () => onNotice?.(serialNotice(" for one of the programs", jobs)));
}
