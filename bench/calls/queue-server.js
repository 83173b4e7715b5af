import { once } from "node:events";
import { createServer } from "node:net";
import { scratch, start } from "./support.js";

/** Valkey on a free loopback port. It keeps nothing on disk, so a restart loses every job. */
export async function startQueueServer() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  let server;
  async function boot() {
    server = start("valkey-server", ["--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", scratch]);
    await new Promise((resolve) => server.stdout.on("data", (text) => /Ready to accept/.test(text) && resolve()));
  }
  await boot();
  return { url: `redis://127.0.0.1:${port}`, boot, kill: () => server.kill("SIGKILL") && server.ended };
}
