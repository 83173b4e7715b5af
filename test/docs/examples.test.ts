import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { examplesOf } from "./blocks.js";
import { PAGES } from "./pages.js";
import { checkTypes, runPage } from "./project.js";

// The API reference is made from doc comments, and shows signatures.
const manual = readdirSync("docs", { recursive: true }).filter((name) => name.endsWith(".md") && !/^api\b/.test(name));
const pages = Object.fromEntries(
  ["README.md", ...manual.map((name) => `docs/${name}`)]
    .map((path) => [path, readFileSync(path, "utf8")])
    .filter(([, markdown]) => examplesOf(markdown).length > 0),
);

test("every set-up belongs to a page with examples", () => {
  expect(Object.keys(pages)).toEqual(expect.arrayContaining(Object.keys(PAGES)));
  const all = Object.entries(pages).flatMap(([path, markdown]) => examplesOf(markdown, PAGES[path]?.exempt));
  const [whole, exempt] = [all.filter(({ isWhole }) => isWhole).length, all.filter(({ code }) => !code).length];
  console.log(`${all.length} blocks: ${whole} run whole, ${all.length - whole - exempt} in part, ${exempt} exempt`);
});

test("the TypeScript examples compile", () => checkTypes(pages));

test.each(Object.keys(pages))("the examples of %s run", (path) => runPage(pages[path], PAGES[path]));
