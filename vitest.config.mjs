import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    setupFiles: ["tests/support/setup.ts"],
    // Tests start real threads and processes, on machines that may be slow and busy.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
