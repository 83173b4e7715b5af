import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Compiles `paper.tex` in a folder with pdfLaTeX, and reads the PDF back with Poppler. */
export function compile(folder: string) {
  const output = (program, ...args) => execFileSync(program, args, { cwd: folder, encoding: "utf8" });
  try {
    for (const _ of [1, 2])
      output("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper");
  } catch (error) {
    throw new Error(error.stdout ?? error.message);
  }
  const xml = output("pdftohtml", "-xml", "-stdout", "-i", "-zoom", "3", "paper.pdf");
  return {
    faults:
      readFileSync(join(folder, "paper.log"), "latin1").match(
        /^(Overfull|Package tutorlab|LaTeX Warning: (Float too|Reference)).*/gm,
      ) ?? [],
    pages: output("pdftotext", "-layout", "paper.pdf", "-").split("\f").slice(0, -1),
    /** To a third of a point. It covers the text of figures too. */
    smallestType: Math.min(...[...xml.matchAll(/<fontspec [^>]*size="(\d+)"/g)].map(([, size]) => Number(size) / 3)),
    fonts: output("pdffonts", "paper.pdf").trim().split("\n").slice(2),
  };
}
