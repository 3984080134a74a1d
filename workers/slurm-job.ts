// The program of a job of `--slurm`. Its argument is the submission's folder, and what it prints goes to the job's log.

import { EXIT, printError } from "../src/cli/console.ts";
import { SlurmJob } from "../src/commands/slurm-job.ts";
import { SolvepoolError } from "../src/core/errors.ts";
import { TIME_SIGNAL } from "../src/schedule/slurm/client.ts";

const job = new SlurmJob(process.argv[2], Number(process.env.SLURM_ARRAY_TASK_ID), printError);
process.on(TIME_SIGNAL, () => job.noteTimeIsShort());
// The solvers have had the same signal, so nothing that they say from now on may count.
process.on("SIGTERM", () => process.exit(EXIT.interrupted));
job.run().catch((error) => {
  printError(error instanceof SolvepoolError ? error.message : `${error?.stack ?? error}`);
  process.exit(EXIT.error);
});
