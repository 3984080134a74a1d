import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 1), numRuns: Number(process.env.TEST_RUNS ?? 300) });

// Where it is set, it adds a third to every run of the command.
delete process.env.NODE_EXTRA_CA_CERTS;
