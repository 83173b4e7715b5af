import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** The suites that need something beyond `npm ci`. Each has its folder in `test`. */
const SUITES = {
  // Needs Chromium.
  browser: { testTimeout: 120_000, hookTimeout: 120_000, fileParallelism: false },
  // Runs the examples in README.md and docs/. Needs valkey-server, unzip and Python 3.
  docs: { testTimeout: 180_000 },
  // Installs the packed tarball, and a current Node, from the registry.
  install: { testTimeout: 120_000, hookTimeout: 600_000 },
  // Downloads and runs a real language model, which takes every core.
  live: { testTimeout: 1_200_000, fileParallelism: false },
  // Needs valkey-server.
  queue: { testTimeout: 300_000 },
  // Needs the real data and expected values in ../shared.
  shared: { testTimeout: 600_000 },
};

const unit = {
  name: "unit",
  include: ["test/**/*.test.ts"],
  exclude: [`test/{${Object.keys(SUITES)}}/**`],
  testTimeout: 120_000,
  tags: [
    { name: "slow", description: "Kills, proxies, real kernels, Deno and large simulations. `npm test` skips them." },
  ],
  // A worker loads the source once for all its files, so a test must leave no state behind, and cannot use `vi.mock`.
  isolate: false,
  restoreMocks: true,
  unstubEnvs: true,
};

const common = {
  // The built package is loaded by Node, as a user's program loads it.
  server: { deps: { external: [/\/dist\//] } },
  // A wait for a condition must outlast a busy machine.
  expect: { poll: { timeout: 100_000, interval: 10 } },
};

export default defineConfig({
  test: {
    // Many tests wait for a server or a process, and the spare worker uses that time.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: { ...common, ...unit } },
      ...Object.entries(SUITES).map(([name, options]) => ({
        test: { ...common, name, include: [`test/${name}/**/*.test.ts`], ...options },
      })),
      // The browser tests again. Needs Firefox.
      {
        test: {
          ...common,
          ...SUITES.browser,
          name: "firefox",
          include: ["test/browser/**/*.test.ts"],
          env: { TEST_BROWSER: "firefox" },
        },
      },
    ],
  },
});
