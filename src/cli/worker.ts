import { EXIT, interruption, printError, unlessInterrupted } from "./console.ts";
import { type CommandDefinition, redisUrlOf } from "./flags.ts";

export const worker: CommandDefinition<"worker"> = {
  name: "worker",
  description: "serve runs from other machines",
  examples: ["worker --redis redis://queue.example:6379 --solver ./mine.cpp"],
  async act(flags) {
    const redis = redisUrlOf(flags.redis);
    const { signal, onPlanned } = interruption();
    const { runWorker } = await import("../commands/worker.ts");
    const onNotice = flags.quiet ? (): void => {} : printError;
    // While Redis is down, BullMQ keeps reconnecting and would hold the process open.
    const leave = (): void => void setTimeout(() => process.exit(), 100).unref();
    await unlessInterrupted(signal, runWorker({ ...flags, redis, signal, onPlanned, onNotice }).finally(leave));
    process.exitCode = EXIT.interrupted;
  },
};
