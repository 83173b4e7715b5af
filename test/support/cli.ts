import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Runs the built command line. The promise of `{ code, stdout, stderr }` carries the process as `child`. */
export function tutorlab(args, env = {}) {
  const child = spawn(process.execPath, [CLI, ...args.map(String)], {
    env: { ...process.env, OPENAI_API_KEY: "", OPENAI_BASE_URL: "", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  const finished = new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output })));
  return Object.assign(finished, { child });
}
