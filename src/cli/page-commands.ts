import type { Command } from "commander";
import { serveLabelling, serveViewer } from "../web/index.js";
import { collect, toNumber } from "./arguments.js";

function withPageOptions(command: Command): Command {
  return command
    .option("--benchmark <file>", "the file that defines your own benchmark")
    .option("--port <n>", "the port (default: any free one)", toNumber)
    .option("--host <address>", "the address to listen on (default: 127.0.0.1, which only this machine can reach)");
}

export function addPageCommands(program: Command): void {
  withPageOptions(
    program
      .command("view")
      .description("read a run's estimates and the episodes behind them in a browser")
      .argument("<dir>", "the run folder, finished or not"),
  ).action(async (folder, options) => {
    console.log((await serveViewer(folder, options)).url);
    console.error("Open this address in a browser. Ctrl-C stops the server.");
  });

  withPageOptions(
    program
      .command("label")
      .description("let people label a blind random sample of a run in a browser")
      .argument("<dir>", "the run folder; labels go to its labels.jsonl")
      .option("--size <n>", "episodes in the sample (default: 100)", toNumber)
      .option("--seed <n>", "fixes the sample (default: 1)", toNumber)
      .option("--rater <name>", "share the sample among these people; repeatable (default: anyone labels all)", collect)
      .option("--overlap <fraction>", "the part of the sample that all of them label (default: 0.25)", toNumber),
  ).action(async (folder, options) => {
    console.log((await serveLabelling(folder, options)).url);
    console.error('Open this address in a browser. Ctrl-C stops the server, and "tutorlab judges" uses the labels.');
  });
}
