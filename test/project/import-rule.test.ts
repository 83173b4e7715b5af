import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.js";

/** The folders in the order of the architecture page's table. */
const LAYERS = Array.from(
  readFileSync("docs/internals/architecture.md", "utf8").matchAll(/^\| `(\w+)\/`/gm),
  ([, name]) => name,
);
/** Names that the linter's rules cannot know. */
const BENCHMARKS = ["benchmarks/first", "benchmarks/second"];
const FORMS = [
  (path) => `export * from "${path}";`,
  (path) => `import type {} from "${path}";`,
  (path) => `import("${path}");`,
];
const layerOf = (folder) => LAYERS.indexOf(folder.split("/")[0]);

function isAllowed(from, to) {
  if (BENCHMARKS.includes(to) && (from === "api" || BENCHMARKS.includes(from))) return from === to;
  return layerOf(to) >= layerOf(from);
}

/** Each place, as `file:line`, at which the project's linter finds this rule broken in these files. */
function refusals(rule, files) {
  const root = scratchFolder();
  for (const name of ["biome.json", "biome.imports.json"]) copyFileSync(name, join(root, name));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const flags = ["lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), flags, { cwd: root, encoding: "utf8" });
  const places = stdout.matchAll(new RegExp(`${rule},file=(?:[^,]*/)?(src/[^,]+),line=(\\d+)`, "g"));
  return Array.from(places, ([, file, line]) => `${file}:${line}`).sort();
}

test("the architecture page lists every folder", () => {
  expect(LAYERS.toSorted()).toEqual(readdirSync("src").filter((name) => name !== "index.ts"));
});

test("the linter refuses each import that points up or across, and no other", () => {
  const folders = [...LAYERS, ...BENCHMARKS];
  const [files, forbidden] = [{}, []];
  for (const from of folders) {
    // Any folder in src/benchmarks is a benchmark.
    for (const folder of from === "benchmarks" ? [from] : [from, `${from}/inner`]) {
      const pathOf = (file) => posix.relative(folder, file).replace(/^(?!\.)/, "./");
      const imports = folders.map((to) => [pathOf(`${to}/file.js`), isAllowed(from, to)]);
      imports.push([pathOf("index.js"), false], ["tutorlab", false], [pathOf(`${from}/other/file.js`), true]);
      if (from !== "benchmarks") imports.push([pathOf("benchmarks/index.js"), from === "api"]);
      const lines = imports.flatMap(([path, allowed]) => FORMS.map((form) => ({ code: form(path), allowed })));
      files[`src/${folder}/probe.ts`] = lines.map(({ code }) => code).join("\n");
      forbidden.push(...lines.flatMap(({ allowed }, at) => (allowed ? [] : `src/${folder}/probe.ts:${at + 1}`)));
    }
  }
  expect(refusals("noRestrictedImports", files)).toEqual(forbidden.sort());
});

test("the linter refuses a cycle, even one of types", () => {
  const files = {
    "src/store/a.ts": 'import type { B } from "./b.js";\nexport type A = B[];',
    "src/store/b.ts": 'import type { A } from "./a.js";\nexport type B = { a: A };',
    "src/store/c.ts": 'import type { A } from "./a.js";\nexport type C = A[];',
  };
  expect(refusals("noImportCycles", files)).toEqual(["src/store/a.ts:1", "src/store/b.ts:1"]);
});
