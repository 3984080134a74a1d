// How a build came to its files, which shows whether it keeps track of them.

import { ADDS, ASKS, eventsIn, READS, STARTS, UPDATES } from "./events.ts";
import { STAMPS } from "./reads.ts";

export interface Openings {
  /** The files that were there, and were opened for reading or started. */
  opened: Set<string>;
  /** Those of them that were asked about, and opened only after another program had started, as `make` does it. */
  checked: Set<string>;
  /** The files that were opened so that they could be changed in place. */
  writable: Set<string>;
}

export function openingsIn(events: string): Openings {
  const { opened, checked, writable }: Openings = { opened: new Set(), checked: new Set(), writable: new Set() };
  const startsBeforeAsking = new Map<string, number>();
  let starts = 0;
  for (const [kind, stamp, path] of eventsIn(events)) {
    if (kind === UPDATES || kind === ADDS) writable.add(path);
    if (stamp === STAMPS.missing) continue;
    if (kind === ASKS && !startsBeforeAsking.has(path)) startsBeforeAsking.set(path, starts);
    if (kind !== READS && kind !== STARTS) continue;
    if (!opened.has(path) && (startsBeforeAsking.get(path) ?? starts) < starts) checked.add(path);
    opened.add(path);
    if (kind === STARTS) starts++;
  }
  return { opened, checked, writable };
}
