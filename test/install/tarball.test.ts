// Installs the packed tarball in an empty folder, with no install script, and uses it from there.
import { execFile } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, posix, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const { version, engines, devDependencies } = manifest;
const OLDEST = `${engines.node.replace(">=", "")}.0`;
const root = mkdtempSync(join(tmpdir(), "tutorlab-install-"));
const project = join(root, "project");
const modules = join(project, "node_modules");
const CLI = join(modules, "tutorlab/dist/cli/main.js");
const RUNTIMES = {
  "the oldest Node": [join(root, "oldest/node_modules/.bin/node")],
  "Node 24": [join(root, "current/node_modules/.bin/node")],
  Deno: [join(modules, ".bin/deno"), "run", "--allow-all"],
};
let installLog: string;
let packed: { filename: string; size: number; files: { path: string }[] };

// `npm run` and vitest set variables that would lead back to the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_[^c]|NODE_PATH)|_prefix$/.test(name)),
);

async function shell([command, ...args], cwd = project) {
  return (await promisify(execFile)(command, args, { cwd, env })).stdout;
}

/** Runs npm on the oldest Node that the package claims, and gives its warnings. */
async function oldestNpm(cwd, ...args) {
  const PATH = dirname(RUNTIMES["the oldest Node"][0]) + delimiter + env.PATH;
  const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--loglevel=warn"];
  return (await promisify(execFile)("npm", [...args, ...flags], { cwd, env: { ...env, PATH } })).stderr;
}

function emptyProject(name) {
  mkdirSync(join(root, name));
  writeFileSync(join(root, name, "package.json"), "{}");
  return join(root, name);
}

const installNode = (name, release) =>
  shell(["npm", "install", "--prefer-offline", "--no-audit", `node@${release}`], emptyProject(name));

beforeAll(async () => {
  // Without scripts/, packing takes the dist that is there, and does not rebuild it under the other suites.
  const checkout = join(root, "checkout");
  cpSync(".", checkout, { recursive: true, filter: (path) => !/^(scripts|node_modules|\.git|\.venv)$/.test(path) });
  const [listing] = await Promise.all([
    shell(["npm", "pack", "--json", "--silent", "--pack-destination", root], checkout),
    installNode("oldest", OLDEST),
    installNode("current", "24.24.0"),
  ]);
  [packed] = JSON.parse(listing);
  // Under another name, so that tutorlab's code and types cannot lean on it.
  const others = [`own-zod@npm:zod@${devDependencies.zod}`, `@types/node@${devDependencies["@types/node"]}`];
  installLog = await oldestNpm(emptyProject("project"), "install", join(root, packed.filename), ...others);
});
afterAll(() => rmSync(root, { recursive: true }), 60_000);

const shipped = () => packed.files.map(({ path }) => path);
const engineWarningsIn = (log) => [...log.matchAll(/EBADENGINE +package: '(.+)@/g)].map(([, name]) => name);

test("the tarball holds the product and its licences, and nothing else", () => {
  const allowed = /^(dist|data|docs|examples|notebooks)\/|^src\/.*\.css$|^figures\/answers-given.svg$|^[^/]+$/;
  expect(shipped().filter((path) => !allowed.test(path))).toEqual([]);
  expect(shipped()).toEqual(expect.arrayContaining(["LICENSE", "CITATION.cff", "dist/bundle/LICENSES.txt"]));
  expect(packed.size).toBeLessThan(4.5e6);
});

test("the tarball holds every file that its README links to", () => {
  const links = [...readFileSync("README.md", "utf8").matchAll(/\]\((?!https?:|#)([^)#]+)/g)];
  expect(links.length).toBeGreaterThan(10);
  const isShipped = (path) => shipped().some((file) => `${file}/`.startsWith(`${path}/`));
  expect(links.map(([, path]) => posix.normalize(path)).filter((path) => !isShipped(path))).toEqual([]);
});

test("a package is bundled or installed, never both", () => {
  const licences = readFileSync(join(modules, "tutorlab/dist/bundle/LICENSES.txt"), "utf8");
  const bundled = [...licences.matchAll(/^== (\S+) \d/gm)].map(([, name]) => name);
  expect(bundled).toEqual(expect.arrayContaining(["zod", "openai", "vega-lite", "@cortex-js/compute-engine", "katex"]));
  expect(bundled.filter((name) => existsSync(join(modules, name)))).toEqual([]);
});

test("a user's install gives no engine warning on the oldest Node", () => {
  expect(engineWarningsIn(installLog)).toEqual([]);
});

test("on the oldest Node, npm ci warns of Compute Engine alone, whose recent releases all ask for a later one", async () => {
  const clone = emptyProject("clone");
  for (const file of ["package.json", "package-lock.json"]) copyFileSync(file, join(clone, file));
  const log = await oldestNpm(clone, "ci", "--dry-run");
  expect(engineWarningsIn(log)).toEqual(["@cortex-js/compute-engine"]);
  expect(log).toContain(`node: 'v${OLDEST}'`);
});

test("the lockfile names no registry", () => {
  expect(readFileSync("package-lock.json", "utf8")).not.toMatch(/"resolved": "[^"]/);
});

test("every part of the bundle finds what it imports", async () => {
  // tsc's own modules would import packages that are not installed.
  const loose = shipped().filter((path) => /^dist\/(?!bundle\/|web\/(.*\/)?browser\/).*\.js$/.test(path));
  expect(loose.filter((path) => !manifest.files.includes(path))).toEqual([]);
  const parts = packed.files.filter(({ path }) => /^dist\/bundle\/(?!exported-viewer).*\.js$/.test(path));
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
  ["node-llama-cpp", [CLI, "run", "moments", "--tutor", "local:", "--judge", "local:", "--out", "local"]],
  ["bullmq", [CLI, "worker", "--queue", "redis://localhost", "--model", "openai:gpt-5.5"]],
  ["danfojs-node", ["-e", 'require("tutorlab").toDanfo([])']],
])("without %s, the error gives the command that adds it", async (name, args) => {
  if (["deno", "zeromq"].includes(name)) {
    renameSync(join(modules, name), join(modules, ".hidden"));
    onTestFinished(() => renameSync(join(modules, ".hidden"), join(modules, name)));
  }
  await expect(shell([process.execPath, ...args])).rejects.toThrow(new RegExp(`"npm install [^"]*${name}`));
});
