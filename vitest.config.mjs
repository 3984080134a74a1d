import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    chaiConfig: { truncateThreshold: 1500 },
    include: ["tests/**/*.test.ts"],
    setupFiles: ["tests/support/setup.ts"],
    tags: [
      { name: "integration", description: "Outside programs and real waits. `npm run test:integration` runs them." },
      { name: "soak", description: "Long waits, large data or many repeats. `npm run test:soak` runs them." },
    ],
    // Many tests mostly wait for a process.
    maxWorkers: Math.min(2 * availableParallelism(), 16),
    isolate: false,
    // Tests start real threads and processes, on machines that may be slow and busy.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
