import { alertBox, element, fill, muted, onShortcut, pressByKey, type RequestError } from "../../browser/page.js";
import type { EpisodePage, Listing, Status } from "../replies.js";
import { link, parameter } from "./controls.js";
import { listView } from "./list-view.js";

const POLL_MS = 1500;

/** Where the page gets its answers: a server, or an exported folder's files. Each reads the page's address. */
export type Source = {
  list(): Promise<Listing>;
  episode(): Promise<EpisodePage>;
  /** For a run that may grow. */
  status?(): Promise<Status>;
};

let source: Source;
const title = element("h1");
const progress = muted();
const staleness = alertBox("warn");
const main = element("main");
/** The version of the run on the page, and the id of the open episode's link in the list. */
let shown = { version: "", episode: "" };
let polledVersion = "";

/** Shows what the address asks for. One request is out at a time, and a reply to an earlier address is dropped. */
async function show(): Promise<void> {
  if (main.ariaBusy === "true") return;
  main.ariaBusy = "true";
  const asked = location.search;
  const loaded = await load().catch((error: RequestError) => error);
  main.ariaBusy = "false";
  if (asked !== location.search) return show();
  if (loaded instanceof Error) return showFailure(loaded);
  const { reply, draw } = loaded;
  const view = draw();
  if (main.firstChild !== view) fill(main, view);
  const episode = parameter("episode") && `${parameter("episode")} ${parameter("item")}`;
  if (episode !== shown.episode) {
    scrollTo(0, 0);
    if (!episode) document.getElementById(shown.episode)?.focus();
  }
  [title.textContent, document.title, progress.textContent] = [reply.title, reply.title, reply.progress];
  shown = { version: reply.version, episode };
}

function showFailure({ status, message }: RequestError): void {
  // A refusal stands until the run changes; a server that was away is asked again.
  shown.version = status ? polledVersion : "";
  const start = link(() => location.pathname, {}, "Show the whole run");
  fill(main, alertBox("bad", message, " ", start));
}

async function load(): Promise<{ reply: Listing | EpisodePage; draw: () => HTMLElement }> {
  if (!parameter("episode")) {
    const reply = await source.list();
    return { reply, draw: () => listView(reply) };
  }
  // Typesetting is the larger part of the code, and the list does without it.
  const [reply, { episodeView }] = await Promise.all([source.episode(), import("./episode-view.js")]);
  return { reply, draw: () => episodeView(reply) };
}

async function follow(): Promise<void> {
  if (!source.status) return;
  if (!document.hidden) {
    const { version, fault } = await source.status().catch((error: Error) => ({
      version: shown.version,
      fault: error.message,
    }));
    staleness.textContent = fault ? `This page may be out of date. ${fault}` : "";
    polledVersion = version;
    // Drawing a menu again would close it under the pointer.
    if (version !== shown.version && !document.querySelector(":is(select:open)")) await show();
  }
  setTimeout(follow, POLL_MS);
}

export async function startViewer(from: Source): Promise<void> {
  source = from;
  progress.textContent = "Reading the run…";
  fill(document.body, element("header", {}, title, progress, staleness), main);
  addEventListener("popstate", show);
  onShortcut(pressByKey);
  await show();
  await follow();
}
