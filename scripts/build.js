// `npm run build`. tsc writes a module and its types to dist for each source file. The entries are then replaced by
// bundles, because Node spends longer finding modules than running them. tsc's other modules serve bench/ and the
// tests, and are not shipped. What package.json has a user install stays out of the bundles; all else goes in.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import { build } from "rolldown";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const { files, dependencies, optionalDependencies, peerDependencies } = readJson("package.json");
// Vega tries to load "canvas", and does without.
const external = [...Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }), "canvas"];
const ENTRIES = { index: "./dist/index.js", "cli/main": "./dist/cli/main.js" };
/** The other modules that are shipped by name run in a thread or process of their own. */
const workers = files.flatMap((file) => /^dist\/([^*]+)\.js$/.exec(file)?.[1] ?? []).filter((name) => !ENTRIES[name]);

/** The folders of the packages that are shipped inside dist, whose licences must go with them. */
const bundled = new Set();
const packageOf = (file) => /^.*node_modules.(?:@[\w.-]+.)?[\w.-]+/.exec(file)?.[0];

// By path, as tslab's older compiler takes the name `tsc`.
const tsc = (args, stdio) => execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...args], { stdio });

/** Points `import.meta.url` at tsc's place for each module, so that workers and files are found as without a bundle. */
const keepLocations = {
  name: "keep-locations",
  transform: {
    filter: { code: "import.meta.url" },
    handler(code, id) {
      if (!id.startsWith(resolve("dist") + sep)) return code;
      const compiled = relative("dist", id).replaceAll(sep, "/");
      return code.replaceAll("import.meta.url", `new URL("<dist>/${compiled}", import.meta.url).href`);
    },
  },
  renderChunk: (code, { fileName }) =>
    code.replaceAll('"<dist>/', `"${posix.relative(dirname(fileName), ".") || "."}/`),
};

const noteBundled = {
  name: "note-bundled",
  generateBundle() {
    for (const folder of [...this.getModuleIds()].flatMap((id) => packageOf(id) ?? [])) bundled.add(folder);
  },
};

function bundle(input, codeSplitting) {
  return build({
    input,
    platform: "node",
    external: (specifier) => external.some((name) => `${specifier}/`.startsWith(`${name}/`)),
    plugins: [keepLocations, noteBundled],
    output: { dir: "dist", chunkFileNames: "bundle/[name].js", comments: false, codeSplitting },
  });
}

/**
 * The public types name Zod's and Vega-Lite's, which a user does not install. Under dist/node_modules/@types a compiler
 * finds them from our declarations and from nowhere else, and Node never looks there.
 */
function copyDeclarations() {
  const { packages } = readJson("package-lock.json");
  const listed = tsc("--ignoreConfig --listFilesOnly --module nodenext dist/index.d.ts".split(" "));
  for (const file of String(listed).split(/\r?\n/)) {
    const folder = packageOf(file);
    const place = folder && posix.join(...relative(".", folder).split(sep));
    if (!packages[place]?.dev || /@types\/node|undici-types|typescript/.test(place)) continue;
    const copy = join("dist", place.replaceAll(/node_modules\/(?!@types\/)/g, "$&@types/"));
    cpSync(file, join(copy, relative(folder, file)));
    cpSync(join(folder, "package.json"), join(copy, "package.json"));
    bundled.add(resolve(folder));
  }
}

/** The pages load KaTeX's and Marked's files as they are. */
function copyPageLibraries() {
  const filter = (path) => /(dist|fonts|contrib|katex\.mjs|mhchem\.mjs|katex\.min\.css|\.woff2)$/.test(path);
  cpSync("node_modules/katex/dist", "dist/bundle/katex", { recursive: true, filter });
  cpSync("node_modules/marked/lib/marked.esm.js", "dist/bundle/marked/marked.esm.js");
  for (const name of ["katex", "marked"]) bundled.add(resolve("node_modules", name));
}

/** A page that is opened from a file cannot load modules, so the exported viewer is one script. */
function bundleExportedViewer() {
  const libraries = {
    name: "page-libraries",
    resolveId: (specifier) =>
      specifier.startsWith("/assets/") ? resolve(specifier.replace("/assets", "dist/bundle")) : null,
  };
  const output = { file: "dist/bundle/exported-viewer.js", format: "iife", minify: true, codeSplitting: false };
  return build({ input: "./dist/web/viewer/browser/exported.js", plugins: [libraries], output });
}

function noticeOf(folder) {
  const { name, version, license } = readJson(join(folder, "package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [
    `== ${name} ${version} (${license ?? "see below"})`,
    ...texts.map((file) => readFileSync(join(folder, file))),
  ];
}

rmSync("dist", { recursive: true, force: true });
try {
  for (const project of ["tsconfig.json", "tsconfig.browser.json"]) tsc(["-p", project], "inherit");
} catch {
  process.exit(1); // tsc has said why
}
await Promise.all([bundle(ENTRIES, true), ...workers.map((name) => bundle({ [name]: `./dist/${name}.js` }, false))]);
copyDeclarations();
copyPageLibraries();
await bundleExportedViewer();
writeFileSync("dist/bundle/LICENSES.txt", [...bundled].sort().flatMap(noticeOf).join("\n\n"));
chmodSync("dist/cli/main.js", 0o755);
