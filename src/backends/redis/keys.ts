// What solvepool keeps in Redis. Every key starts with "solvepool:".

export const PREFIX = "solvepool";

/** The BullMQ queue that every worker serves. */
export const SHARED_QUEUE = "chunks";

/** For a benchmark's chunks, which stay with the worker that began them. */
export const ownQueue = (worker: string): string => `chunks-${worker}`;

/** A hash of the workers' announcements. */
export const WORKERS_KEY = `${PREFIX}:workers`;

/** Exists while the worker lives. */
export const heartbeatKey = (worker: string): string => `${PREFIX}:worker:${worker}`;

/** Holds a random value, new for each invocation, while its coordinator lives. Workers drop the chunks of any other. */
export const leaseKey = (run: string): string => `${PREFIX}:run:${run}`;

/** A list. Replies bypass BullMQ's events, which are trimmed, and its return values, which linger. */
export const repliesKey = (run: string): string => `${PREFIX}:run:${run}:replies`;

export const LEASE_SECONDS = 30;
export const HEARTBEAT_SECONDS = 12;
