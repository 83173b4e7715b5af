import { spawn } from "node:child_process";
import { once } from "node:events";
import { freePort } from "./free-port.js";

/** A real Valkey from PATH, on loopback and behind a password. It keeps nothing on disk, so a restart loses every job. */
export async function startValkey(password) {
  const port = await freePort();
  let child;
  function start() {
    const settings = ["--port", `${port}`, "--bind", "127.0.0.1", "--save", "", "--requirepass", password];
    child = spawn("valkey-server", settings);
    return new Promise((resolve, reject) => {
      child.on("error", reject).stdout.on("data", (text) => /Ready to accept/.test(text) && resolve());
    });
  }
  await start();
  const kill = () => child.kill("SIGKILL") && once(child, "exit");
  return { queue: `redis://:${password}@127.0.0.1:${port}`, start, kill };
}
