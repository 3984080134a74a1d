import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.cjs");
export const LIBRARY = join(ROOT, "dist/index.js");
export const SAMPLES = join(ROOT, "batches/samples");
export const CASES = join(ROOT, "tests/cases");
export const WRONG_SOLVERS = join(ROOT, "tests/wrong-solvers");
