import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 1), numRuns: Number(process.env.TEST_RUNS ?? 300) });
