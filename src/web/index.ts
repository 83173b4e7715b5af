// The servers load on first use, which keeps importing the package quick.
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import type { LabellingOptions } from "./label/app.js";
import type { RunningServer } from "./server.js";
import type { ServeStudyOptions } from "./study/app.js";
import type { ViewerOptions } from "./viewer/app.js";
import type { ExportViewerOptions } from "./viewer/export.js";

export type { ExportViewerOptions, LabellingOptions, RunningServer, ServeStudyOptions, ViewerOptions };

/**
 * Serves a run's estimates and the episodes behind them, on loopback by default, and follows the run while it grows.
 * Two runs are shown side by side, by largest change. Throws an `InputError` if a folder is no run or the port cannot
 * be used. See docs/viewer.md.
 *
 * @example const { url, close } = await serveViewer("runs/pilot");
 */
export async function serveViewer(
  folders: string | readonly string[],
  options: ViewerOptions = {},
): Promise<RunningServer> {
  checkOptions(options, ["port", "host", "publicUrl", "benchmark", "display"]);
  return (await import("./viewer/app.js")).startViewer(folders, options);
}

/**
 * Writes the viewer of one or two runs as a folder that opens in a browser with no server, and returns the path of its
 * page. It holds all the text that the viewer shows. Throws an `InputError` if `out` is not empty. See docs/viewer.md.
 *
 * @example await exportViewer("runs/pilot", { out: "supplement" });
 */
export async function exportViewer(folders: string | readonly string[], options: ExportViewerOptions): Promise<string> {
  checkOptions(options, ["out", "benchmark", "display"]);
  if (!options.out) throw new InputError("name the folder to write with `out`");
  return (await import("./viewer/export.js")).writeViewer(folders, options);
}

/**
 * Serves the sample of `sampleForLabelling` to raters, who see neither the tutor's name nor the judge's verdict. Their
 * answers go to the run's labels.jsonl, which `checkJudges` reads. Throws an `InputError` for a bad option, or if the
 * run holds nothing to label. See docs/viewer.md.
 *
 * @example const { url, close } = await serveLabelling("runs/pilot", { size: 60, rater: ["ana", "ben"] });
 */
export async function serveLabelling(folder: string, options: LabellingOptions = {}): Promise<RunningServer> {
  checkOptions(options, [
    "port",
    "host",
    "publicUrl",
    "benchmark",
    "verdicts",
    "verdict",
    "size",
    "seed",
    "rater",
    "overlap",
  ]);
  return (await import("./label/app.js")).startLabelling(folder, options);
}

/**
 * Serves a study to its participants, on loopback unless `host` says otherwise. Stopping it, in any way, loses nothing
 * that was acknowledged. Throws an `InputError` if the study is already being served or the port is in use.
 *
 * @example const { url, close } = await serveStudy("studies/first", { port: 8080 })
 */
export async function serveStudy(folder: string, options: ServeStudyOptions = {}): Promise<RunningServer> {
  checkOptions(options, ["port", "host", "publicUrl", "idleMinutes"]);
  return (await import("./study/app.js")).startStudy(folder, options);
}
