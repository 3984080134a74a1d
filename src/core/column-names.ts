/** The columns that results.csv always has, as the library names them. */
export const STANDING_FIELDS = [
  ...["instance", "group", "problem", "n", "bytes", "inBounds", "solver", "verdict"],
  ...["solveMs", "checkMs", "cpuMs", "peakKb", "host", "answer", "reference", "detail"],
] as const;

export const columnName = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const [SEED_COLUMN, RESULT_COLUMN] = ["seed", "result"];
