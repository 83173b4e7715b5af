// The server behind every page. It adds the guards, the page's shell and /assets/ to a Hono app's own routes. To refuse
// a request, call `refuse(403, "why")` or throw an `InputError` (400): the page receives `{ error }`.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { getMimeType } from "hono/utils/mime";
import { type ZodType, z } from "zod";
import { ImageStore } from "../store/images.js";
import { InputError } from "../support/errors.js";
import { packageFile } from "../support/package-file.js";
import { validate } from "../support/validate.js";
import { checkSender, limitBody, limitRate, refuse, secureResponses } from "./guards.js";

export type ListenOptions = {
  /** Default 0: any free port. */
  port?: number;
  /** The address to listen on. Default 127.0.0.1, which only this machine can reach. */
  host?: string;
  /** The address that visitors type, if a proxy or a DNS name stands in front, such as `https://study.example.org`. */
  publicUrl?: string;
};

/** A page and its routes. */
export type Site = {
  /** A folder of src/web, whose `browser` folder holds `main.ts` and `<name>.css`. */
  name: "viewer" | "label" | "study";
  title: string;
  routes: Hono;
  /** For each client, in bursts of up to ten seconds' worth. Default 100. */
  requestsPerSecond?: number;
  /** Who a request counts against. Default, and where this gives nothing: its network address. */
  clientOf?: (context: Context) => string | undefined;
};

/** A server that is listening. `url` ends in a slash. */
export type RunningServer = { url: string; close: () => Promise<void> };

const MAX_BODY_BYTES = 64_000;

const listenSchema = z.object({
  port: z.int().min(0).max(65_535).default(0),
  // Node takes an empty address to mean every network.
  host: z.string().trim().min(1, "name an address, such as 127.0.0.1").default("127.0.0.1"),
  publicUrl: z
    .url({ protocol: /^https?$/, error: "give a whole address, such as https://study.example.org" })
    .optional(),
});

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: "the port is in use; choose another with `port`",
  EACCES: "permission denied; choose a port above 1023",
  EADDRNOTAVAIL: "this machine has no such address",
  ENOTFOUND: "this machine has no such address",
};

/** Serves a site behind the guards. Throws an `InputError` if the port or the address cannot be used. */
export async function serve(site: Site, options: ListenOptions): Promise<RunningServer> {
  const { port, host, publicUrl } = validate(options, listenSchema);
  const { routes, requestsPerSecond = 100, clientOf } = site;
  const guarded = new Hono()
    .use(secureResponses, checkSender(host, publicUrl === undefined ? undefined : new URL(publicUrl)))
    .get("/assets/*", sendAsset)
    .get("/favicon.ico", (context) => context.body(null, 204))
    .use(limitRate(requestsPerSecond, clientOf), limitBody(MAX_BODY_BYTES))
    .get("/", (context) => context.html(pageShell(site)))
    .route("/", routes)
    .notFound(() => refuse(404, "There is nothing at this address."))
    .onError(explainFailure);

  // The host program's own Request and Response, which model clients use, must stay as they are.
  const server = createAdaptorServer({ fetch: guarded.fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    const fault = LISTEN_FAULTS[error.code ?? ""];
    throw fault ? new InputError(`cannot listen on ${host}, port ${port}: ${fault}`) : error;
  });
  const bound = server.address() as AddressInfo;
  const address = ["0.0.0.0", "::"].includes(bound.address) ? "127.0.0.1" : bound.address;
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${bound.port}/`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** A request's JSON body as the schema reads it. Anything else is refused with 400. */
export async function readJson<Value>(context: Context, schema: ZodType<Value>): Promise<Value> {
  const value = await context.req.json().catch(() => refuse(400, "The request is not valid JSON."));
  return validate(value, schema);
}

function explainFailure(error: Error, context: Context): Response {
  if (error instanceof HTTPException) return context.json({ error: error.message }, error.status);
  if (error instanceof InputError) return context.json({ error: error.message }, 400);
  console.error(error);
  return context.json({ error: "The server failed. Its terminal has the details." }, 500);
}

// What /assets/ serves: every folder named `browser` under src/web, compiled by tsconfig.browser.json to ES modules
// that pages load as they are. Browser code may import other browser code, and only types from elsewhere.
const OWN_ASSET = /^\/assets\/((?:[a-z-]+\/)?browser\/[a-z-]+\.(js|css))$/;
// And the libraries that the build copies for them.
const LIBRARY_ASSET = /^\/assets\/((?:katex|marked)\/(?:contrib\/|fonts\/)?\w[\w.-]*)$/;

function fileOf(path: string): string | undefined {
  const [, own, extension] = OWN_ASSET.exec(path) ?? [];
  if (own) return packageFile(`${extension === "js" ? "dist" : "src"}/web/${own}`);
  const [, library] = LIBRARY_ASSET.exec(path) ?? [];
  return library && packageFile(`dist/bundle/${library}`);
}

async function sendAsset(context: Context): Promise<Response> {
  const file = fileOf(context.req.path);
  const bytes = file && (await readFile(file).catch(() => undefined));
  if (!file || !bytes) refuse(404, "There is no such file.");
  return context.body(new Uint8Array(bytes), 200, { "Content-Type": getMimeType(file) ?? "application/octet-stream" });
}

/** An empty page with the shared look, which its script fills in. */
function pageShell({ name, title }: Site): string {
  const sheets = ["browser/style.css", "katex/katex.min.css", `${name}/browser/${name}.css`];
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${sheets.map((sheet) => html`<link rel="stylesheet" href="/assets/${sheet}">`)}
<script type="module" src="/assets/${name}/browser/main.js"></script>
</head>
<body><noscript>This page needs JavaScript.</noscript></body>
</html>`);
}

/** Sends a stored image from the run that has it. A refusal leaves out the folder's path, which may name a model. */
export async function sendImage(context: Context, folders: string[], file: string): Promise<Response> {
  const readings = folders.map((folder) => new ImageStore(folder).read({ file }));
  const { bytes, mediaType } = await Promise.any(readings).catch(() =>
    refuse(404, "The run has no such image, or it has been altered."),
  );
  return context.body(new Uint8Array(bytes), 200, { "Content-Type": mediaType });
}
