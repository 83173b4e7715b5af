import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{shared,live}/**"],
          testTimeout: 120_000,
        },
      },
      // Needs the real data and expected values in ../shared.
      { test: { name: "shared", include: ["test/shared/**/*.test.ts"], testTimeout: 600_000 } },
      // Downloads and runs a real language model.
      { test: { name: "live", include: ["test/live/**/*.test.ts"], testTimeout: 1_200_000, fileParallelism: false } },
    ],
  },
});
