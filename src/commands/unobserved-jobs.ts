// Only the observer keeps tasks from each other's scratch files. Without it, they run one at a time by default.

import type { Backend } from "../backends/backend.ts";
import { withSerialFallback } from "../backends/serial-fallback.ts";
import { hasCode, listCodeParts } from "../engine/protocol.ts";
import type { Planned } from "../plan/plan.ts";

export const isUnobserved = ({ plan, variants }: Pick<Planned, "plan" | "variants">): boolean =>
  !plan.observer && listCodeParts(plan, variants).some(hasCode);

const oneAtATime = (cause: string, jobs: number): string =>
  `files cannot be observed${cause}, so one task runs at a time; if tasks share no scratch file, give --jobs ${jobs}`;

/** In place of a number of jobs that the user did not choose. */
export function safeJobs(
  planned: Pick<Planned, "plan" | "variants">,
  jobs: number,
  onNotice?: (message: string) => void,
): number {
  if (jobs === 1 || !isUnobserved(planned)) return jobs;
  const cause = planned.plan.launcher ? "" : " without Linux and a C compiler";
  onNotice?.(oneAtATime(cause, jobs));
  return 1;
}

/** Likewise, where it shows only later that a program cannot be observed. */
export function safePool(pool: Backend, jobs: number, onNotice?: (message: string) => void): Backend {
  return jobs === 1 ? pool : withSerialFallback(pool, () => onNotice?.(oneAtATime(" for one of the programs", jobs)));
}
