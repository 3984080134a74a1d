/** Those that results.csv always has. */
export const STANDING_COLUMNS = [
  ...["instance", "group", "problem", "n", "bytes", "in_bounds", "solver", "verdict"],
  ...["solve_ms", "check_ms", "cpu_ms", "peak_kb", "host", "answer", "reference", "detail"],
];

export const [SEED_COLUMN, RESULT_COLUMN] = ["seed", "result"];
