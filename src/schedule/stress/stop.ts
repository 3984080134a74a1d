/** Why shrinking went no further. */
export type Stop =
  | "minimal"
  | "shortest seen"
  | "out of time"
  | "interrupted"
  | "no shrinker"
  | "not repeatable"
  | "only slow"
  | "not the solver's";
