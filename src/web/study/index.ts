import type { RunningServer } from "../server.js";
import type { ServeStudyOptions } from "./serve-study.js";

export type { ServeStudyOptions };

/**
 * Serves a study to its participants, on loopback unless `host` says otherwise. Stopping it, in any way, loses nothing
 * that was acknowledged. Throws an `InputError` if the study is already being served or the port is in use.
 *
 * @example const { url, close } = await serveStudy("studies/first", { port: 8080 })
 */
export async function serveStudy(folder: string, options: ServeStudyOptions = {}): Promise<RunningServer> {
  return (await import("./serve-study.js")).startStudyServer(folder, options);
}
