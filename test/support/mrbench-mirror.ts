import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { MRBENCH_FILES } from "../../src/benchmarks/mrbench/items.js";
import { scratchFolder } from "./scratch-folder.js";

/** A stand-in for GitHub that serves these bytes as MRBench's two files, or `corrupt` in their place once it is set. */
export async function mrBenchMirror(files: Record<"v2" | "v3", Buffer>) {
  const mirror = { corrupt: undefined, requests: 0, env: { XDG_CACHE_HOME: scratchFolder(), GITHUB_API_URL: "" } };
  const server = createServer((request, response) => {
    mirror.requests++;
    if (request.url.startsWith("/raw/")) return response.end(mirror.corrupt ?? files[request.url.slice(5)]);
    const folder = request.url.match(
      /^\/repos\/kaushal0494\/UnifyingAITutorEvaluation\/contents\/(.+)\?ref=bbef521d$/,
    )?.[1];
    const [version, path] = Object.entries(MRBENCH_FILES).find(([, file]) => file.startsWith(`${folder}/`)) ?? [];
    if (!path) return response.writeHead(404).end();
    const bytes = files[version];
    const sha = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
    const download = `${mirror.env.GITHUB_API_URL}/raw/${version}`;
    response.end(JSON.stringify([{ path, sha, size: bytes.length, download_url: download }]));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  mirror.env.GITHUB_API_URL = `http://127.0.0.1:${server.address().port}`;
  return mirror;
}
