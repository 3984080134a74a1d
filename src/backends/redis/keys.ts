// The names of all that solvepool keeps in Redis. Every key starts with "solvepool:".

export const PREFIX = "solvepool";

/** The BullMQ queue that every worker serves. */
export const SHARED_QUEUE = "chunks";

/**
 * The queue that only one worker serves. It takes a benchmark's chunks, which stay with the worker that began them, and
 * chunks that another worker has turned down.
 */
export const workerQueue = (worker: string): string => `chunks-${worker}`;

/** A hash of the workers' announcements. */
export const WORKERS_KEY = `${PREFIX}:workers`;

/** This key exists while the worker is alive. */
export const heartbeatKey = (worker: string): string => `${PREFIX}:worker:${worker}`;

/**
 * This key exists while the run's coordinator is alive, and holds a random value that is new for each invocation.
 * Workers drop any chunk that carries another value.
 */
export const leaseKey = (run: string): string => `${PREFIX}:run:${run}`;

/** The list of a run's replies. They bypass BullMQ's events, which are trimmed, and its return values, which linger. */
export const repliesKey = (run: string): string => `${PREFIX}:run:${run}:replies`;

export const LEASE_SECONDS = 30;
export const HEARTBEAT_SECONDS = 12;
