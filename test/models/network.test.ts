import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { listHubFiles } from "../../src/data/download/hub.js";
import { ModelError } from "../../src/models/errors.js";
import { leanFetch, post } from "../../src/models/providers/transport.js";
import { tutorlab } from "../support/cli.js";
import { freePort } from "../support/free-port.js";
import { startHubMirror } from "../support/hub-mirror.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { behindTls, startProxy } from "../support/network.js";
import { callOnce } from "../support/provider-mock.js";
import { scratchFolder } from "../support/scratch-folder.js";

const SENT = { headers: {}, body: '{"messages":[]}' };
const SET = { repo: "lab/set" };
const startHub = () => startHubMirror({ "datasets/lab/set": { commit: "a".repeat(40), files: { "a.txt": "a" } } });

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"]) {
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, undefined);
  }
});
afterEach(() => vi.unstubAllEnvs());

/** Node reads `NODE_EXTRA_CA_CERTS` only as it starts, so what trusts a certificate runs in a process of its own. */
async function inNode(module, code, env) {
  const source = `import * as it from "${new URL(`../../dist/${module}`, import.meta.url)}"; ${code}`;
  const options = { env: { ...process.env, ...env } };
  return (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", source], options)).stdout.trim();
}

function runOn({ url }, env) {
  const options = ["--limit", 1, "--mode", "plain", "--out", scratchFolder()];
  const model = `openai:m,baseUrl=${url}`;
  return tutorlab(["run", "moments", "--tutor", model, "--judge", model, "--student", model, ...options], env);
}

describe("a proxy", { tags: "slow" }, () => {
  test("carries every connection of a run, with its password", async () => {
    const server = await behindTls((await mockEndpoint({ models: ["m"] })).url);
    const proxy = await startProxy({ login: "ana:p@ss" });
    const HTTPS_PROXY = proxy.url.replace("//", "//ana:p%40ss@");
    expect(await runOn(server, { HTTPS_PROXY, NODE_EXTRA_CA_CERTS: server.certificate })).toMatchObject({ code: 0 });
    expect(server.connections).toBeGreaterThan(0);
    expect(proxy.seen).toEqual(Array(server.connections).fill(`CONNECT 127.0.0.1:${server.port}`));
  });

  test("carries a download's requests", async () => {
    const server = await behindTls((await startHub()).url);
    const proxy = await startProxy();
    const env = { https_proxy: proxy.url, HF_ENDPOINT: server.url, NODE_EXTRA_CA_CERTS: server.certificate };
    const code = `console.log((await it.listHubFiles(${JSON.stringify(SET)})).files[0].path)`;
    expect(await inNode("data/download/hub.js", code, env)).toBe("a.txt");
    expect(proxy.seen).toHaveLength(server.connections);
  });

  test("carries plain HTTP, a batch's upload included, and may be named without http://", async () => {
    const proxy = await startProxy();
    vi.stubEnv("HTTP_PROXY", proxy.url.replace("http://", ""));
    const body = new FormData();
    body.set("file", new File(["{}"], "calls.jsonl"));
    expect((await post("http://models.test/chat", SENT)).text).toBe("from the proxy");
    await leanFetch("http://models.test/files", { method: "POST", body });
    expect(proxy.seen).toEqual(["POST http://models.test/chat", "POST http://models.test/files"]);
  });

  test("that wants a password for plain HTTP says so", async () => {
    vi.stubEnv("HTTP_PROXY", (await startProxy({ login: "ana:secret" })).url);
    await expect(callOnce("openai:m,baseUrl=http://models.test/v1")).rejects.toThrow("the proxy wants a password");
  });

  test("is passed by for a server on this machine, and for one in NO_PROXY", async () => {
    const endpoint = await mockEndpoint({ respond: () => "Hi" });
    const server = await behindTls(endpoint.url);
    const proxy = await startProxy();
    vi.stubEnv("HTTP_PROXY", proxy.url);
    expect((await post(endpoint.url, SENT)).status).toBe(200);
    vi.stubEnv("NO_PROXY", "example.test, 127.0.0.1");
    await expect(post(server.url, SENT)).rejects.toThrow();
    expect([proxy.seen, server.connections]).toEqual([[], 1]);
  });

  test.each([
    [async () => (await startProxy({ login: "ana:secret" })).url, "the proxy wants a password"],
    [async () => (await startProxy({ forbids: true })).url, "the proxy forbids this server"],
    [async () => `http://127.0.0.1:${await freePort()}`, "the proxy does not answer"],
    [() => "http://ana:secret@[", /^(?!.*secret).*must be addresses/],
  ])("that cannot be used stops the run: %#", async (address, message) => {
    const server = await behindTls((await mockEndpoint()).url);
    vi.stubEnv("HTTPS_PROXY", await address());
    const error = await callOnce(`openai:m,baseUrl=${server.url}`).catch((error) => error);
    expect(error).toBeInstanceOf(ModelError);
    expect(error.message).toMatch(message);
  });
});

describe("a certificate that is not trusted", { tags: "slow" }, () => {
  test.each(["openai", "anthropic", "ollama"])("stops a run on %s, through a proxy or not", async (provider) => {
    const server = await behindTls((await mockEndpoint()).url);
    const proxy = await startProxy();
    for (const address of ["", proxy.url]) {
      vi.stubEnv("HTTPS_PROXY", address);
      const error = await callOnce(`${provider}:m,baseUrl=${server.url}`).catch((error) => error);
      expect(error).toBeInstanceOf(ModelError);
      expect(error.message).toContain("set NODE_EXTRA_CA_CERTS");
    }
    expect(proxy.seen).not.toEqual([]);
  });

  test("stops a download at its first request", async () => {
    const server = await behindTls((await startHub()).url);
    vi.stubEnv("HF_ENDPOINT", server.url);
    await expect(listHubFiles(SET)).rejects.toThrow("set NODE_EXTRA_CA_CERTS");
    expect(server.connections).toBe(1);
  });
});

test.runIf(existsSync("/proc/net/tcp"))("a new TLS connection is kept alive while the model thinks", async () => {
  const timersNow = () => {
    const port = `:${server.port.toString(16).toUpperCase().padStart(4, "0")}`;
    const sockets = readFileSync("/proc/net/tcp", "utf8")
      .split("\n")
      .map((line) => line.trim().split(/\s+/));
    return sockets
      .filter(([, , remote, state]) => remote?.endsWith(port) && state === "01")
      .map((fields) => fields[5].slice(0, 2));
  };
  let timers = [];
  const respond = async () => {
    // Until the request is acknowledged, Linux shows 01 or 04, the timers for sending it again.
    await expect.poll(timersNow).toEqual([expect.stringMatching(/^0[^14]$/)]);
    timers = timersNow();
  };
  const server = await behindTls((await mockEndpoint({ respond })).url);
  const code = `await it.post("${server.url}", ${JSON.stringify(SENT)})`;
  await inNode("models/providers/transport.js", code, { NODE_EXTRA_CA_CERTS: server.certificate });
  // 02 is the keep-alive timer.
  expect(timers).toEqual(["02"]);
});

test("the hub gets the token that `hf auth login` stored, unless HF_TOKEN is set or that is turned off", async () => {
  const hub = await startHub();
  const home = scratchFolder();
  writeFileSync(join(home, "token"), "hf_stored\n");
  const sent = async (env) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    await listHubFiles(SET);
    return hub.requests.at(-1).authorization;
  };
  expect(await sent({ HF_HOME: home, HF_TOKEN_PATH: "" })).toBe("Bearer hf_stored");
  expect(await sent({ HF_TOKEN: "hf_own" })).toBe("Bearer hf_own");
  expect(await sent({ HF_TOKEN: "", HF_HUB_DISABLE_IMPLICIT_TOKEN: "1" })).toBeUndefined();
});
