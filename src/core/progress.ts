export interface Progress {
  /** What is being counted, such as "instances" or "epochs". Each phase of a call has its own. */
  unit: string;
  done: number;
  /** The total is infinite where the work has no known end. */
  total: number;
  /** How many of the run's tasks have failed so far. It is missing while none has. */
  failed?: number;
  /** A search's best setting so far. `gain` is the share by which it seems to beat the start, or null if unknown. */
  best?: { params: Record<string, string>; gain: number | null };
}

/** The options by which a caller follows a long call, or stops it. */
export interface ProgressOptions {
  /** Ends the call early, with what it has found so far. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}
