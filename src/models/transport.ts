import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";

export type Post = { headers: Record<string, string>; body: string; signal?: AbortSignal | null };
export type Posted = { status: number; headers: Record<string, string>; text: string };

/**
 * Posts text, and gives the reply, or nothing if it is a redirect. Node's `fetch` takes three times the CPU, and gives
 * up on a reply that takes over five minutes. Failures have the shape of `fetch`'s.
 */
export function post(url: string, { headers, body, signal }: Post): Promise<Posted | undefined> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const fail = (cause: Error): void => reject(new TypeError("fetch failed", { cause }));
    const request = (url.startsWith("https:") ? httpsRequest : httpRequest)(
      url,
      { method: "POST", headers },
      (reply) => {
        const chunks: Buffer[] = [];
        const { statusCode: status = 0, headers } = reply;
        reply.on("data", (chunk) => chunks.push(chunk)).on("error", fail);
        reply.on("end", () => {
          const posted = { status, headers: headers as Posted["headers"], text: Buffer.concat(chunks).toString() };
          resolve(headers.location && Math.floor(status / 100) === 3 ? undefined : posted);
        });
      },
    );
    signal?.addEventListener("abort", () => request.destroy(signal.reason));
    request.on("error", fail).end(body);
  });
}

/** `fetch` for an SDK, with `post` doing what it can. */
export async function leanFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { method, body, signal } = init;
  const headers = Object.fromEntries(new Headers(init.headers));
  const posted = method === "POST" && typeof body === "string" && (await post(`${url}`, { headers, body, signal }));
  return posted ? new Response(posted.text || null, posted) : fetch(url, init);
}
