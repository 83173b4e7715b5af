// The server behind every page. Make a Hono app with your own routes, then hand it to `serve`:
//
//   const app = new Hono()
//     .get("/", (context) => context.html(pageShell({ title: "Notes", script: "notes/browser/main.js" })))
//     .post("/api/note", async (context) => context.json(save(await readJson(context, noteSchema))));
//   const { url, close } = await serve(app, { port: 0 });
//
// `serve` adds the guards, the security headers and /assets/. To refuse a request, call `refuse(403, "why")` or throw
// an `InputError` (400): the page receives `{ error }`.
import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ZodType } from "zod";
import { InputError } from "../tables/input-error.js";
import { validate } from "../tables/validate.js";
import { sendAsset } from "./assets.js";
import { checkSender, limitBody, limitRate, refuse, secureResponses } from "./guards.js";

export type ListenOptions = {
  /** Default 0: any free port. */
  port?: number;
  /** The address to listen on. Default 127.0.0.1, which only this machine can reach. */
  host?: string;
  /** The address that visitors type, if a proxy or a DNS name stands in front, such as `https://study.example.org`. */
  publicUrl?: string;
};

export type ServeOptions = ListenOptions & {
  /** Default 64 kB. */
  maxBodyBytes?: number;
  /** For each client, in bursts of up to ten seconds' worth. Default 100. */
  requestsPerSecond?: number;
  /** Who a request counts against. Default, and where this gives nothing: its network address. */
  clientOf?: (context: Context) => string | undefined;
};

/** A server that is listening. `url` ends in a slash. */
export type RunningServer = { url: string; close: () => Promise<void> };

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: "the port is in use; choose another with --port",
  EACCES: "permission denied; choose a port above 1023",
  EADDRNOTAVAIL: "this machine has no such address",
  ENOTFOUND: "this machine has no such address",
};

/** Starts an app behind the guards. Throws an `InputError` if the port or the address cannot be used. */
export async function serve(app: Hono, options: ServeOptions = {}): Promise<RunningServer> {
  const { port = 0, host = "127.0.0.1", maxBodyBytes = 64_000, requestsPerSecond = 100, clientOf } = options;
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new InputError(`the port must be a whole number from 0 to 65535, not ${port}`);
  }
  if (
    options.publicUrl !== undefined &&
    !(/^https?:\/\//i.test(options.publicUrl) && URL.canParse(options.publicUrl))
  ) {
    throw new InputError(`the public address must be like https://study.example.org, not "${options.publicUrl}"`);
  }
  const publicUrl = options.publicUrl === undefined ? undefined : new URL(options.publicUrl);

  const guarded = new Hono()
    .use(secureResponses, checkSender(host, publicUrl))
    .get("/assets/*", sendAsset)
    .get("/favicon.ico", (context) => context.body(null, 204))
    .use(limitRate(requestsPerSecond, clientOf), limitBody(maxBodyBytes))
    .route("/", app)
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
  const text = await context.req.text();
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    refuse(400, "The request is not valid JSON.");
  }
  return validate(value, schema);
}

function explainFailure(error: Error, context: Context): Response {
  if (error instanceof HTTPException) return context.json({ error: error.message }, error.status);
  if (error instanceof InputError) return context.json({ error: error.message }, 400);
  console.error(error);
  return context.json({ error: "The server failed. Its terminal has the details." }, 500);
}
