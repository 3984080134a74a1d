import type { Result } from "../core/result.ts";

export interface Progress {
  /** What is being counted. */
  unit: string;
  done: number;
  total: number;
}

/** Whoever follows a run, and may stop it. */
export interface Observer {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  onResults?(results: Result[]): void;
}
