import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The default leaves a core idle, which on a small machine is half of it.
    maxWorkers: "100%",
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/seed-properties.ts"],
    // Generous, because many tests start the real command and its worker threads.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Node loads the built package itself, so that its workers and its callers share one copy.
    server: { deps: { external: [/\/dist\//] } },
  },
});
