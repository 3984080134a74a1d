export interface Progress {
  /** What is being counted, such as "instances" or "epochs". Each phase of a call has its own. */
  unit: string;
  done: number;
  /** Infinite where the work has no known end. */
  total: number;
  /** How many of the run's tasks have failed so far, where any has. */
  failed?: number;
  /** In a search: the best setting so far, and by what share it seems to beat the start, where that can be said. */
  best?: { params: Record<string, string>; gain: number | null };
}

/** What a long call takes. */
export interface Following {
  /** Ends it early, with what it has found so far. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}
