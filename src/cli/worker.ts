import { EXIT, exitIfFailsAfterInterrupt, handleInterrupts, printError } from "./console.ts";
import { type CommandDefinition, takeRedisUrl } from "./flags.ts";

export const worker: CommandDefinition<"worker"> = {
  name: "worker",
  description: "serve runs from other machines",
  examples: ["worker --redis redis://queue.example:6379 --solver ./mine.cpp"],
  async act(flags) {
    const redis = takeRedisUrl(flags.redis);
    const { signal, onPlanned } = handleInterrupts();
    const { runWorker } = await import("../commands/worker.ts");
    const onNotice = flags.quiet ? (): void => {} : printError;
    // While Redis is down, BullMQ keeps reconnecting and would hold the process open.
    const exitSoon = (): void => void setTimeout(() => process.exit(), 100).unref();
    await exitIfFailsAfterInterrupt(
      signal,
      runWorker({ ...flags, redis, signal, onPlanned, onNotice }).finally(exitSoon),
    );
    process.exitCode = EXIT.interrupted;
  },
};
