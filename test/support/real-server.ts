import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished, vi } from "vitest";
import { freePort } from "./free-port.js";

/** Starts a server from PATH on a free loopback port until the test ends. `launch(port)` gives `{ args, env? }`. */
export async function realServer(program, healthPath, launch) {
  const port = await freePort();
  const { args, env } = launch(port);
  const child = spawn(program, args.map(String), { env: { ...process.env, ...env }, stdio: "ignore" });
  await once(child, "spawn").catch(() => {
    throw new Error(`${program} is not on PATH. conda-forge has it`);
  });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const url = `http://127.0.0.1:${port}`;
  await vi.waitUntil(async () => (await fetch(url + healthPath).catch(() => undefined))?.ok, {
    timeout: 300_000,
    interval: 200,
  });
  return url;
}
