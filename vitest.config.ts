import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{shared,live,browser,install,docs}/**"],
          testTimeout: 120_000,
        },
      },
      // Needs the real data and expected values in ../shared.
      { test: { name: "shared", include: ["test/shared/**/*.test.ts"], testTimeout: 600_000 } },
      // Needs Chromium.
      {
        test: {
          name: "browser",
          include: ["test/browser/**/*.test.ts"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          fileParallelism: false,
        },
      },
      // Installs the packed tarball, and a current Node, from the registry.
      {
        test: { name: "install", include: ["test/install/*.test.ts"], testTimeout: 120_000, hookTimeout: 600_000 },
      },
      // Runs the examples in README.md and docs/. Needs valkey-server, unzip and Python 3.
      { test: { name: "docs", include: ["test/docs/*.test.ts"], testTimeout: 180_000 } },
      // Downloads and runs a real language model.
      { test: { name: "live", include: ["test/live/**/*.test.ts"], testTimeout: 1_200_000, fileParallelism: false } },
    ],
  },
});
