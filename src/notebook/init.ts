import { existsSync, lstatSync } from "node:fs";
import { mkdir, readFile, realpath, symlink } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { explainedAt, InputError } from "../support/errors.js";
import { filesIn, isFolder } from "../support/folders.js";
import { packageFile } from "../support/package-file.js";
import { type Contents, realPlace, writeWhole } from "../support/write-whole.js";

/** The notebooks, and the recorded runs and published figures that they open by default. */
const COPIED = ["notebooks", "data/runs", "data/published"];
/** A small paper, and the notebook that keeps it current, by their places in the study. */
const PAPER = { "paper/paper.tex": "examples/paper/paper.tex", "notebooks/paper.ipynb": "examples/paper/paper.ipynb" };

const README = `# A tutorlab study

\`\`\`sh
npx tutorlab regenerate                                        # all figures, tables and reports; no key needed
(cd paper && pdflatex paper && pdflatex paper)                 # a small paper that quotes them
npx tutorlab run moments --tutor openai:gpt-5.5 --judge openai:gpt-5.4-mini --out runs/pilot
npx tutorlab notebook run notebooks/paper.ipynb --param run=runs/pilot --in-place   # the paper now follows your run
npx tutorlab notebook install                                  # then open a notebook in JupyterLab or VS Code
\`\`\`

A run holds its items' text. Check the data's terms before you commit or publish one.
`;

/**
 * Starts a study folder with the notebooks, the recorded runs that they open, and a small paper. Unless the folder
 * already lies in a project with tutorlab, it is linked to this installation, with no download. Files that are there are
 * never overwritten; both kinds are returned, relative to the folder. Throws an `InputError` for a folder inside tutorlab's.
 *
 * @example await initStudy("../my-study");
 */
export async function initStudy(folder: string): Promise<{ created: string[]; kept: string[] }> {
  const home = await realpath(packageFile(""));
  const study = realPlace(folder);
  const fromHome = relative(home, study);
  if (fromHome.split(sep)[0] !== ".." && !isAbsolute(fromHome)) {
    throw new InputError("this is inside tutorlab's own folder; choose one outside it", { path: folder });
  }
  const [created, kept]: [string[], string[]] = [[], []];
  const add = async (name: string, make: (path: string) => Promise<void>): Promise<void> => {
    const path = join(study, name);
    await mkdir(dirname(path), { recursive: true }).catch(explainedAt(dirname(path)));
    const isThere = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    if (!isThere) await make(path).catch(explainedAt(path));
    (isThere ? kept : created).push(name);
  };
  const addFile = (name: string, contents: Contents): Promise<void> => add(name, (path) => writeWhole(path, contents));

  for (const path of COPIED.flatMap((part) => filesIn(join(home, part), /./, { recursive: true }))) {
    if (!isFolder(path)) await addFile(relative(home, path).replaceAll(sep, "/"), await readFile(path));
  }
  for (const [name, from] of Object.entries(PAPER)) await addFile(name, await readFile(join(home, from)));
  await addFile("README.md", README);
  await addFile(".gitignore", "node_modules/\n");
  const searched = createRequire(join(study, "package.json")).resolve.paths("tutorlab") ?? [];
  // Node also searches global folders, which Deno does not.
  const local = searched.filter((modules) => !relative(dirname(modules), study).startsWith(".."));
  if (!local.some((modules) => existsSync(join(modules, "tutorlab")))) {
    const dependencies = { tutorlab: `file:${relative(study, home).replaceAll(sep, "/")}` };
    await addFile("package.json", `${JSON.stringify({ private: true, type: "module", dependencies }, null, 2)}\n`);
    await add("node_modules/tutorlab", (path) => symlink(home, path, "junction"));
    // Without this, npx would look for the command in the registry. Windows gets it from `npm install`.
    if (process.platform !== "win32") {
      await add("node_modules/.bin/tutorlab", (path) => symlink("../tutorlab/dist/cli/main.js", path));
    }
  }
  return { created, kept };
}
