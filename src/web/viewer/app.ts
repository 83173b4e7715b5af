import { Hono } from "hono";
import type { Display } from "../../runs/display.js";
import { sendImage } from "../images.js";
import { type ListenOptions, type RunningServer, serve } from "../server.js";
import { episodePage } from "./episode-page.js";
import { listing } from "./listing.js";
import { LiveRun } from "./live-run.js";

export type ViewerOptions = ListenOptions & {
  /** How to show episodes. Default: the built-in benchmark's way, or else a view of the run's columns. */
  display?: Display<never>;
};

export async function startViewer(folder: string, { display, ...listening }: ViewerOptions): Promise<RunningServer> {
  const live = await LiveRun.open(folder, display as Display | undefined);
  const routes = new Hono()
    .get("/api/status", async (context) => context.json(await live.refresh()))
    .get("/api/list", (context) => context.json(listing(live.snapshot, context.req.query())))
    .get("/api/episode", (context) => context.json(episodePage(live.snapshot, context.req.query())))
    .get("/images/:file", (context) => sendImage(context, folder, context.req.param("file")));
  return serve({ name: "viewer", title: "tutorlab", routes }, listening);
}
