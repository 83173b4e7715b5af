import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { transformSync } from "rolldown/utils";
import { expect, onTestFinished } from "vitest";
import { CLI } from "../support/cli.js";
import { scratch } from "../support/release-records.js";
import { blocksOf, examplesOf } from "./blocks.js";
import { startModels } from "./stand-ins.js";

// Failures are logged, since a shell ignores those inside "$(...)". A worker runs until its block ends.
const PRELUDE = `set -euo pipefail
tutorlab() {
  if [ "$1" = worker ]; then
    node "$DOCS_CLI" "$@" &
    trap "kill $!; wait $!" EXIT
  else
    node "$DOCS_CLI" "$@" || echo "$?: tutorlab $*" >> "$DOCS_FAILED"
  fi
}
`;

const spaced = (text) => text.trim().replace(/\s+/g, " ");

/** An empty project that has the built package, with a home folder of its own and none of the caller's keys. */
export function scratchProject() {
  const root = scratch({ "project/package.json": { type: "module" }, failed: "", served: "" });
  const at = (name = "") => root(`project/${name}`);
  for (const folder of [".bin", "@types"]) mkdirSync(at(`node_modules/${folder}`), { recursive: true });
  symlinkSync(resolve("."), at("node_modules/tutorlab"));
  symlinkSync(CLI, at("node_modules/.bin/tutorlab"));
  symlinkSync(resolve("node_modules/@types/node"), at("node_modules/@types/node"));
  const env = {
    PATH: process.env.PATH,
    HOME: root(),
    npm_config_offline: "true",
    NODE_OPTIONS: `--import=${pathToFileURL("test/docs/preload.js")}`,
    DOCS_CLI: CLI,
    DOCS_FAILED: root("failed"),
    DOCS_SERVED: root("served"),
    DOCS_STAND_INS: "{}",
  };
  const logged = (name) => readFileSync(root(name), "utf8").split("\n").filter(Boolean);

  /** Throws unless the script succeeds, and its `tutorlab` commands too, but for those in `failures`. */
  async function sh(script, failures = []) {
    root.write("failed", "");
    const child = spawn("bash", ["-c", PRELUDE + script], { cwd: at(), env, detached: true, stdio: "pipe" });
    onTestFinished(() => void (child.stdout.closed || process.kill(-child.pid, "SIGKILL")));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    const [code] = await once(child, "close");
    expect({ code, failures: logged("failed") }, `${script}\n\n${output.slice(-3000)}\n`).toEqual({
      code: 0,
      failures,
    });
    return output;
  }

  return { at, env, sh, write: (name, content) => root.write(`project/${name}`, content), logged };
}

/** Runs a page's examples in order, each from the project's root. `pages.ts` describes the options. */
export async function runPage(markdown, { exempt, setUp, before = {}, failures = {}, serves = 0 } = {}) {
  const examples = examplesOf(markdown, exempt).filter(({ code }) => code);
  for (const start of Object.keys({ ...before, ...failures })) {
    if (!examples.some(({ text }) => text.startsWith(start))) throw new Error(`no example begins with ${start}`);
  }
  const forExample = (table, text) => Object.entries(table).find(([start]) => text.startsWith(start))?.[1];
  const project = scratchProject();
  Object.assign(project.env, await startModels());
  const shown = (start) => `${blocksOf(markdown).find(({ text }) => text.startsWith(start)).text}\n`;
  await setUp?.({ ...project, shown });
  for (const [index, { language, text, code, output }] of examples.entries()) {
    await forExample(before, text)?.(project);
    let command = code;
    if (language !== "sh") {
      // A script whose first line names a file is that file, for later examples to use.
      const name = /^\/\/ ([\w-]+\.mjs)/.exec(code)?.[1] ?? `example-${index + 1}.mjs`;
      project.write(name, language === "ts" ? transformSync("example.ts", code).code : code);
      command = `node ${name}`;
    }
    const printed = await project.sh(command, forExample(failures, text));
    // A page may leave out part of the output, and marks the gap with an ellipsis.
    for (const part of output?.split("…") ?? [])
      expect(spaced(printed), `the output of ${text}`).toContain(spaced(part));
  }
  expect(project.logged("served"), "pages served").toHaveLength(serves);
}

/** Compiles the `ts` blocks of `{ path: markdown }` strictly, each as a module of its own. Exempt ones count too. */
export async function checkTypes(pages) {
  const { write, sh } = scratchProject();
  for (const [path, markdown] of Object.entries(pages)) {
    for (const [index, { language, text }] of examplesOf(markdown).entries()) {
      if (language === "ts") write(`${path}/example-${index + 1}.ts`, text);
    }
  }
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "NodeNext", types: ["node"] };
  write("tsconfig.json", { compilerOptions });
  await sh(`node "${resolve("node_modules/typescript/bin/tsc")}"`);
}
