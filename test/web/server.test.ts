import { get } from "node:http";
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { readJson, serve } from "../../src/web/server.js";

async function start({ requestsPerSecond = undefined, ...options } = {}) {
  const routes = new Hono().post("/echo", async (context) =>
    context.json(await readJson(context, z.object({ note: z.string() }))),
  );
  const server = await serve({ name: "viewer", title: "<b>", routes, requestsPerSecond }, options);
  onTestFinished(server.close);
  const post = (body: string, headers = {}) => fetch(`${server.url}echo`, { method: "POST", body, headers });
  const statusOf = (headers: Record<string, string>) =>
    new Promise((resolve) => get(server.url, { headers }, (response) => resolve(response.resume().statusCode)));
  return { url: server.url, post, statusOf };
}

test("serves a page and its assets on loopback, under a strict policy", async () => {
  const { url } = await start();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const page = await fetch(url);
  expect(page.headers.get("content-security-policy")).toContain("default-src 'none'");
  expect(page.headers.get("cache-control")).toBe("no-store");
  expect(await page.text()).toContain("<title>&lt;b&gt;</title>");
  for (const asset of ["browser/rich-text.js", "katex/katex.mjs"]) {
    expect((await fetch(`${url}assets/${asset}`)).headers.get("content-type")).toContain("javascript");
  }
  expect((await fetch(`${url}assets/browser/style.css`)).status).toBe(200);
  for (const path of ["assets/server.js", "assets/browser/absent.js", "absent"]) {
    expect((await fetch(url + path)).status).toBe(404);
  }
});

test("answers only to its own names and pages", async () => {
  const { url, post, statusOf } = await start({ publicUrl: "https://study.example" });
  expect(await statusOf({ host: "other.example" })).toBe(403);
  expect(await statusOf({ host: "study.example" })).toBe(200);
  expect(await statusOf({ "sec-fetch-site": "cross-site", "sec-fetch-dest": "image" })).toBe(403);
  expect(await statusOf({ "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" })).toBe(200);
  const statusFrom = async (origin: string) => (await post('{"note":""}', { origin })).status;
  expect(await statusFrom("https://other.example")).toBe(403);
  expect(await statusFrom("null")).toBe(403);
  expect(await statusFrom("https://study.example")).toBe(200);
  expect(await statusFrom(new URL(url).origin)).toBe(200);
});

test("explains a refusal of a bad, large or too frequent request", async () => {
  const { post } = await start({ requestsPerSecond: 0.3 });
  expect(await (await post("{")).json()).toEqual({ error: "The request is not valid JSON." });
  expect((await (await post("{}")).json()).error).toContain('"note"');
  expect((await (await post("x".repeat(64_001))).json()).error).toContain("the limit is 64000 bytes");
  const refused = await post("{}");
  expect([refused.status, refused.headers.has("retry-after")]).toEqual([429, true]);
});

test("names a port that is in use", async () => {
  const port = Number(new URL((await start()).url).port);
  await expect(start({ port })).rejects.toThrow("the port is in use");
});

test.each([{ host: "" }, { port: 70_000 }, { publicUrl: "study.example" }])("refuses %o", async (options) => {
  await expect(start(options)).rejects.toThrow(Object.keys(options)[0]);
});
