import { z } from "zod";
import { benchmarkOption, sampleOptions } from "../api/options.js";
import { oneOrMore, option } from "../support/validate.js";
import { exportViewer, serveLabelling, serveViewer } from "../web/index.js";
import { defineCommand } from "./command.js";

const listening = {
  port: option(z.int(), "the port (default: any free one)"),
  host: option(
    z.string(),
    "the address to listen on (default: 127.0.0.1, which only this machine can reach)",
    "address",
  ),
};

export const viewCommand = defineCommand({
  arguments: { "<dirs...>": "the run folder, finished or not; or two, to see what changed from the first" },
  options: {
    ...benchmarkOption.shape,
    ...listening,
    out: option(z.string(), "write the viewer to this new folder, which opens with no server", "dir"),
  },
  conflicts: { out: ["port", "host"] },
  async action({ out, ...options }, ...folders: string[]) {
    if (out !== undefined) {
      console.log(await exportViewer(folders, { out, benchmark: options.benchmark }));
      console.error("Open this file in a browser. To share it, send the whole folder.");
      return;
    }
    console.log((await serveViewer(folders, options)).url);
    console.error("Open this address in a browser. Ctrl-C stops the server.");
  },
});

export const labelCommand = defineCommand({
  arguments: { "<dir>": "the run folder; labels go to its labels.jsonl" },
  options: {
    ...sampleOptions.shape,
    rater: option(oneOrMore(z.string()), "share the sample among these people (default: anyone labels all)"),
    overlap: option(z.number(), "the part of the sample that all of them label (default: 0.25)", "fraction"),
    ...listening,
    port: option(z.int(), "the port (default: the last start's, or else any free one)"),
  },
  async action(options, folder: string) {
    console.log((await serveLabelling(folder, options)).url);
    console.error('Open this address in a browser. Ctrl-C stops the server, and "tutorlab judges" uses the labels.');
  },
});
