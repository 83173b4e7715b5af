import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.js";

const foldersIn = (path) =>
  readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
const BENCHMARKS = foldersIn("src/benchmarks").map((name) => `benchmarks/${name}`);
const LAYERS = [
  ["stats"],
  ["models", "tables"],
  ["runs", "judging", "figures"],
  ["benchmarks", ...BENCHMARKS],
  ["cli", "notebook", "web"],
];
const FOLDERS = LAYERS.flat();
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
const FORMS = [
  (path) => `export * from "${path}";`,
  (path) => `import type {} from "${path}";`,
  (path) => `import("${path}");`,
];

function isAllowed(from, to) {
  if (from !== to && BENCHMARKS.includes(from) && BENCHMARKS.includes(to)) return false;
  return layerOf(to) <= layerOf(from);
}

test("the linter refuses each import that points up or across, and no other", () => {
  expect(FOLDERS).toEqual(expect.arrayContaining(foldersIn("src")));
  const root = scratchFolder();
  copyFileSync("biome.json", join(root, "biome.json"));
  const forbidden = [];
  for (const from of FOLDERS) {
    // Any folder in src/benchmarks is a benchmark.
    for (const folder of from === "benchmarks" ? [from] : [from, `${from}/inner`]) {
      const pathOf = (file) => posix.relative(folder, file).replace(/^(?!\.)/, "./");
      const imports = FOLDERS.map((to) => [pathOf(`${to}/file.js`), isAllowed(from, to)]);
      // The two lists would bring in everything.
      imports.push([pathOf("index.js"), false], ["tutorlab", false]);
      if (BENCHMARKS.includes(from)) imports.push([pathOf("benchmarks/index.js"), false]);
      const lines = imports.flatMap(([path, allowed]) => FORMS.map((form) => ({ code: form(path), allowed })));
      mkdirSync(join(root, "src", folder), { recursive: true });
      writeFileSync(join(root, "src", folder, "probe.ts"), lines.map(({ code }) => code).join("\n"));
      forbidden.push(...lines.flatMap(({ allowed }, at) => (allowed ? [] : `src/${folder}/probe.ts:${at + 1}`)));
    }
  }
  const flags = ["lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), flags, { cwd: root, encoding: "utf8" });
  const refused = [...stdout.matchAll(/noRestrictedImports,file=(?:[^,]*\/)?(src\/[^,]+),line=(\d+)/g)].map(
    ([, file, line]) => `${file}:${line}`,
  );
  expect(refused.sort()).toEqual(forbidden.sort());
});
