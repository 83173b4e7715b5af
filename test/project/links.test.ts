import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { marked } from "marked";
import { expect, test } from "vitest";
import { scratchFile } from "../support/scratch-folder.js";

function markdownOf(path) {
  const text = readFileSync(path, "utf8");
  if (!path.endsWith(".ipynb")) return text;
  const cells = JSON.parse(text).cells.filter(({ cell_type }) => cell_type === "markdown");
  return cells.map(({ source }) => [source].flat().join("")).join("\n\n");
}

const pages = new Map();

function outline(path) {
  if (pages.has(path)) return pages.get(path);
  const [slugger, anchors, links] = [new Slugger(), [], []];
  marked.walkTokens(marked.lexer(markdownOf(path)), (token) => {
    if (token.type === "heading") anchors.push(slugger.slug(token.tokens.map(({ text }) => text).join("")));
    if (token.type === "link" || token.type === "image") links.push(token.href);
  });
  return pages.set(path, { anchors, links }).get(path);
}

/** Web addresses are only checked for their form, as tests have no network. */
function brokenLinks(path) {
  return outline(path).links.filter((link) => {
    if (/^\w+:/.test(link)) return !URL.canParse(link);
    const [file, anchor] = link.split("#").map(decodeURIComponent);
    const target = file ? join(dirname(path), file) : path;
    return !existsSync(target) || (anchor !== undefined && !outline(target).anchors.includes(anchor));
  });
}

test("a missing file, image or anchor is found", () => {
  const page = scratchFile(
    "a.md",
    "# The `x` flag\n[a](a.md#the-x-flag) [b](b.md) [c](#c)\n\n|d|\n|-|\n|![](d.png)|\n",
  );
  expect(brokenLinks(page)).toEqual(["b.md", "#c", "d.png"]);
});

test("every link and anchor in the docs and notebooks leads somewhere", () => {
  const list = ["ls-files", "--cached", "--others", "--exclude-standard", "*.md", "*.ipynb", ":!test"];
  const paths = execFileSync("git", list, { encoding: "utf8" }).split("\n").filter(existsSync);
  expect(paths).toContain("README.md");
  expect(paths.flatMap((path) => brokenLinks(path).map((link) => `${path}: ${link}`))).toEqual([]);
});
