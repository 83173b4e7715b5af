#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { packageFile } from "../support/package-file.js";
import { createProgram } from "./program.js";
import { guardTerminal } from "./terminal.js";

guardTerminal();
// On a machine with much memory, V8 would let the heap grow to four times what is in use.
setFlagsFromString("--heap-growing-percent=60");

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

async function main(): Promise<void> {
  const program = await createProgram(process.argv.slice(2));
  await program.version(JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version).parseAsync();
}

main().catch(async (error: Error) => {
  process.exitCode ||= 1;
  const { inFlags } = await import("./command.js");
  // By name, as a user's benchmark may import another copy of the class.
  console.error(error.name === "InputError" ? `error: ${inFlags(error.message)}` : error);
});
