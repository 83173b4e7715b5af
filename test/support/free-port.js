import { once } from "node:events";
import { createServer } from "node:net";

/** A loopback port that nothing listens on. */
export async function freePort() {
  const finder = createServer().listen(0, "127.0.0.1");
  await once(finder, "listening");
  const { port } = finder.address();
  await once(finder.close(), "close");
  return port;
}
