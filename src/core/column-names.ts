/** Those that results.csv always has. */
export const STANDING_COLUMNS = [
  ...["instance", "group", "problem", "n", "bytes", "in_bounds", "solver", "verdict"],
  ...["solve_ms", "check_ms", "cpu_ms", "peak_kb", "host", "answer", "reference", "detail"],
];

export const [SEED_COLUMN, RESULT_COLUMN] = ["seed", "result"];

/** Of a result against the best known value. */
export const GAP = "gap_pct";

/** The name of that measure, which no metric can have. */
export const TIME = "solve_ms";
