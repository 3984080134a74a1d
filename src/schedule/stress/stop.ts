// This type is part of the library's public types. It has a file to itself so that they need not import the schedule.

/** Why shrinking stopped. "not the solver's" says that the failure is not the solver's fault. */
export type ShrinkStopReason =
  | "minimal"
  | "shortest seen"
  | "out of time"
  | "interrupted"
  | "no shrinker"
  | "not repeatable"
  | "only slow"
  | "not the solver's";
