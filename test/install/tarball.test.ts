// Installs the packed tarball in an empty folder, with no install script, and uses it from there.
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

const { version, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const root = mkdtempSync(join(tmpdir(), "tutorlab-install-"));
const project = join(root, "project");
const modules = join(project, "node_modules");
const CLI = join(modules, "tutorlab/dist/cli/main.js");
const RUNTIMES = {
  "this Node": [process.execPath],
  "Node 24": [join(root, "current/node_modules/.bin/node")],
  Deno: [join(modules, ".bin/deno"), "run", "--allow-all"],
};
let packed: { filename: string; size: number; files: { path: string }[] };

// `npm run` and vitest set variables that would lead back to the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_[^c]|NODE_PATH)|_prefix$/.test(name)),
);

async function shell([command, ...args], cwd = project) {
  return (await promisify(execFile)(command, args, { cwd, env })).stdout;
}

function install(folder, ...args) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  return shell(["npm", "install", "--prefer-offline", "--no-audit", ...args], folder);
}

beforeAll(async () => {
  const installTarball = async () => {
    [packed] = JSON.parse(await shell(["npm", "pack", "--json", "--silent", "--pack-destination", root], "."));
    const nodeTypes = `@types/node@${devDependencies["@types/node"]}`;
    await install(project, "--ignore-scripts", join(root, packed.filename), nodeTypes);
  };
  await Promise.all([installTarball(), install(join(root, "current"), "node@24.24.0")]);
});
afterAll(() => rmSync(root, { recursive: true }), 60_000);

test("the tarball holds the product and its licences, and nothing else", () => {
  const paths = packed.files.map(({ path }) => path);
  const strays = paths.filter((path) => !/^(dist|data|examples|notebooks)\/|^src\/.*\.css$|^[^/]+$/.test(path));
  expect(strays).toEqual([]);
  expect(paths).toEqual(expect.arrayContaining(["LICENSE", "CITATION.cff", "dist/bundle/LICENSES.txt"]));
  expect(packed.size).toBeLessThan(3e6);
});

test("every part of the bundle finds what it imports", async () => {
  const parts = packed.files.filter(({ path }) => /^dist\/bundle\/.*\.js$/.test(path));
  expect(parts.length).toBeGreaterThan(10);
  writeFileSync(
    join(project, "parts.mjs"),
    parts.map(({ path }) => `import "./node_modules/tutorlab/${path}";`).join("\n"),
  );
  await shell([process.execPath, "parts.mjs"]);
});

test("a strict program compiles against the types, and gives the same figures on each runtime", async () => {
  copyFileSync("test/install/consumer.mts", join(project, "consumer.mts"));
  const flags = "--strict --skipLibCheck false --module nodenext --target es2023 --types node --pretty false".split(
    " ",
  );
  const tsc = [process.execPath, resolve("node_modules/typescript/bin/tsc"), ...flags, "consumer.mts"];
  const errors = await shell(tsc).catch(({ stdout, message }) => stdout || message);
  // Arquero's own declarations have three errors.
  expect(errors.split("\n").filter((line) => !/^node_modules\/(arquero|@uwdata)\/|^$/.test(line))).toEqual([]);

  const [first, ...others] = await Promise.all(
    Object.values(RUNTIMES).map(async (runtime, at) =>
      JSON.parse(await shell([...runtime, "consumer.mjs", `run-${at}`])),
    ),
  );
  expect(first).toMatchObject({ accuracy: 0.5, answers: [true, false], terms: 1, statuses: [200] });
  expect(others).toEqual([first, first]);
});

test.each(Object.entries(RUNTIMES))(
  "on %s, a new study's notebook draws the committed figures",
  async (name, runtime) => {
    const study = join(project, name);
    await shell([...runtime, CLI, "init", study]);
    await shell([...runtime, CLI, "notebook", "run", "notebooks/tutorbench.ipynb"], study);
    for (const type of ["svg", "png", "pdf"]) {
      const figure = `figures/tutorbench-leaderboard.${type}`;
      expect(readFileSync(join(study, figure)).equals(readFileSync(figure)), figure).toBe(true);
    }
  },
);

test("a study outside the project is linked to it, survives npm install, and can hold an optional package", async () => {
  const study = join(root, "study");
  await shell([join(modules, ".bin/tutorlab"), "init", study]);
  await shell(["npm", "install", "--offline"], study);
  expect(await shell(["npx", "--no", "--", "tutorlab", "--version"], study)).toBe(`${version}\n`);

  const register = [process.execPath, CLI, "notebook", "install", "--dir", "jupyter"];
  expect(await shell(register, study)).not.toContain("tslab");
  mkdirSync(join(study, "node_modules/tslab/bin"), { recursive: true });
  writeFileSync(join(study, "node_modules/tslab/bin/tslab"), "");
  expect(await shell(register, study)).toContain("tutorlab-tslab");
});

const NOTEBOOK = ["notebook", "run", "node_modules/tutorlab/notebooks/tour.ipynb"];

test.each([
  ["deno", [CLI, ...NOTEBOOK]],
  ["zeromq", [CLI, ...NOTEBOOK]],
  ["tslab", [CLI, ...NOTEBOOK, "--kernel", "tslab"]],
  ["node-llama-cpp", [CLI, "run", "moments", "--tutor", "local:", "--out", "local"]],
  ["danfojs-node", ["-e", 'require("tutorlab").toDanfo([])']],
])("without %s, the error gives the command that adds it", async (name, args) => {
  if (["deno", "zeromq"].includes(name)) {
    renameSync(join(modules, name), join(modules, ".hidden"));
    onTestFinished(() => renameSync(join(modules, ".hidden"), join(modules, name)));
  }
  await expect(shell([process.execPath, ...args])).rejects.toThrow(new RegExp(`"npm install [^"]*${name}`));
});
