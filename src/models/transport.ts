import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";

/**
 * `fetch` for the providers' SDKs. It posts text over `node:http`, which takes far less CPU than Node's own `fetch` and
 * does not give up on a reply that takes over five minutes. Anything else goes to the standard one.
 */
export async function leanFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { method, body, signal } = init;
  if (typeof url !== "string" || typeof body !== "string" || "Deno" in globalThis) return fetch(url, init);
  const headers = Object.fromEntries(init.headers instanceof Headers ? init.headers : new Headers(init.headers));
  const chunks: Buffer[] = [];
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const fail = (cause: Error): void => reject(new TypeError("fetch failed", { cause }));
    const request = (url.startsWith("https:") ? httpsRequest : httpRequest)(url, { method, headers }, (incoming) => {
      incoming.on("data", (chunk) => chunks.push(chunk));
      incoming.on("end", () => resolve(incoming)).on("error", fail);
    });
    signal?.addEventListener("abort", () => request.destroy(signal.reason));
    request.on("error", fail).end(body);
  });
  if (reply.headers.location && Math.floor((reply.statusCode ?? 0) / 100) === 3) return fetch(url, init);
  return new Response(chunks.length > 0 ? Buffer.concat(chunks) : null, {
    status: reply.statusCode,
    headers: reply.headers as Record<string, string>,
  });
}
