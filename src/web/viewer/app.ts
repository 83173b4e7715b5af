import { statSync } from "node:fs";
import { Hono } from "hono";
import { type BenchmarkOption, resolveRun } from "../../api/open-run.js";
import type { Display } from "../../definition/display.js";
import { runFile } from "../../store/files.js";
import { InputError } from "../../support/errors.js";
import { hashOf } from "../../support/hash.js";
import { refuse } from "../guards.js";
import { type ListenOptions, type RunningServer, sendImage, serve } from "../server.js";
import { type Catalog, type Query, Refusal } from "./browser/catalog.js";
import { episodePage, listing, PAGE_SIZE } from "./browser/listing.js";
import type { Status } from "./replies.js";
import { readCatalog, type Viewed } from "./run-catalog.js";

/** What the viewer shows of its runs. */
export type ShowOptions = BenchmarkOption & {
  /** How to show episodes. Default: the benchmark's way, or else a view of the run's columns. */
  display?: Display<never>;
};

/** Options of `serveViewer`. */
export type ViewerOptions = ListenOptions & ShowOptions;

export async function resolveViewed(given: string | readonly string[], options: ShowOptions): Promise<Viewed> {
  const folders = [given].flat();
  if (folders.length < 1 || folders.length > 2) throw new InputError("give one run, or two to see side by side");
  const sources = await Promise.all(folders.map((folder) => resolveRun(folder, options.benchmark)));
  return { sources, display: (options.display ?? sources[0]?.benchmark?.display) as Display | undefined };
}

/** A run with more bytes of results than this shows its first episodes while the rest is read. */
const QUICKLY_READ = 2 ** 24;

export async function startViewer(folders: string | readonly string[], options: ViewerOptions): Promise<RunningServer> {
  const viewed = await resolveViewed(folders, options);
  const live = await LiveRun.open(viewed);
  const answer = <Reply>(reply: (catalog: Catalog, query: Query) => Promise<Reply>, query: Query): Promise<Reply> =>
    live
      .answer(reply, query)
      .catch((error) => (error instanceof Refusal ? refuse(400, error.message) : Promise.reject(error)));
  const runFolders = viewed.sources.map(({ folder }) => folder);
  const routes = new Hono()
    .get("/api/status", async (context) => context.json(await live.refresh()))
    .get("/api/list", async (context) => context.json(await answer(listing, context.req.query())))
    .get("/api/episode", async (context) => context.json(await answer(episodePage, context.req.query())))
    .get("/images/:file", (context) => sendImage(context, runFolders, context.req.param("file")));
  return serve({ name: "viewer", title: "tutorlab", routes }, options);
}

/** After reading a run again, wait this many times as long, so that following a large one does not slow it down. */
const REST = 4;
/** The version of a run's first episodes. It is no folder's, so the first refresh reads the rest. */
const FIRST_EPISODES = "first episodes";

/** Run folders that another process may be writing. */
class LiveRun {
  private fault?: string;
  private restUntil = 0;
  private reading?: Promise<void>;

  private constructor(
    private catalog: Catalog,
    private readonly viewed: Viewed,
  ) {}

  static async open(viewed: Viewed): Promise<LiveRun> {
    const isLarge = statesOf(viewed).some(({ size }) => size > QUICKLY_READ);
    const first = isLarge && viewed.sources.length === 1 && { version: FIRST_EPISODES, firstRows: PAGE_SIZE };
    return new LiveRun(await readCatalog(viewed, first || { version: hashOf(statesOf(viewed)) }), viewed);
  }

  /** The first episodes can be listed and opened. Any other address waits for the whole run. */
  async answer<Reply>(reply: (catalog: Catalog, query: Query) => Promise<Reply>, query: Query): Promise<Reply> {
    if (this.catalog.header.version === FIRST_EPISODES) {
      const isPlain = Object.keys(query).every((name) => ["item", "episode", "beside"].includes(name));
      const early = isPlain && (await reply(this.catalog, query).catch(() => undefined));
      if (early) return early;
      const { version, fault } = await this.refresh();
      if (version === FIRST_EPISODES) throw new Refusal(fault);
    }
    return reply(this.catalog, query);
  }

  /** Reads the folders again if they have changed. Until that succeeds, the last reading stands. */
  async refresh(): Promise<Status> {
    if (performance.now() >= this.restUntil) this.reading = this.read();
    await this.reading;
    return { version: this.catalog.header.version, fault: this.fault };
  }

  private async read(): Promise<void> {
    const start = performance.now();
    this.restUntil = Infinity;
    try {
      // The version comes first, so that whatever is written during the reading brings another.
      const version = hashOf(statesOf(this.viewed));
      if (version !== this.catalog.header.version) this.catalog = await readCatalog(this.viewed, { version });
      this.fault = undefined;
    } catch (error) {
      this.fault = (error as Error).message;
    }
    const end = performance.now();
    this.restUntil = end + REST * (end - start);
  }
}

function statesOf({ sources }: Viewed): { size: number; mtimeMs: number }[] {
  const files = sources.flatMap(({ folder }) => [runFile(folder, "manifest"), runFile(folder, "results")]);
  return files.map((file) => {
    const { size = 0, mtimeMs = 0 } = statSync(file, { throwIfNoEntry: false }) ?? {};
    return { size, mtimeMs };
  });
}
