import { availableParallelism } from "node:os";
import type { Command } from "commander";
import { EXIT, interruption, printError, unlessInterrupted } from "./console.ts";
import { addJobsFlag, addPlanFlags, examples, type PlanFlags, REDIS_VARIABLE, redisUrlOf } from "./flags.ts";

interface WorkerFlags extends PlanFlags {
  redis?: string | true;
  jobs?: number;
  quiet?: boolean;
}

export function addWorker(program: Command): void {
  const command = program
    .command("worker")
    .description("serve runs from other machines")
    .option("--redis [url]", `the queue's server (default: $${REDIS_VARIABLE})`);
  const planOf = addPlanFlags(command);
  addJobsFlag(command)
    .option("--quiet", "print only errors")
    .addHelpText("after", examples("worker --redis redis://queue.example:6379 --solver ./mine.cpp"))
    .action(async (flags: WorkerFlags) => {
      const options = { request: { ...planOf(flags), cwd: process.cwd() }, redis: redisUrlOf(flags.redis ?? true) };
      const signal = interruption();
      const { runWorker } = await import("../commands/worker.ts");
      const onNotice = flags.quiet ? (): void => {} : printError;
      // While Redis is down, BullMQ keeps reconnecting and would hold the process open.
      const leave = (): void => void setTimeout(() => process.exit(), 100).unref();
      await unlessInterrupted(
        signal,
        runWorker({ ...options, jobs: flags.jobs ?? availableParallelism(), signal, onNotice }).finally(leave),
      );
      process.exitCode = EXIT.interrupted;
    });
}
