// Loaded into every process of an example, so that the example need not know that it is being tested.
import { appendFileSync } from "node:fs";
import { Server } from "node:http";
import { Socket } from "node:net";

const standIns = JSON.parse(process.env.DOCS_STAND_INS);

// A well-known address leads to its mock. Nothing else is within reach but the test's own servers.
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [options] = args.flat();
  const address = `${options.host}:${options.port}`;
  if (standIns[address]) Object.assign(options, { host: "127.0.0.1", port: standIns[address] });
  if (options.port && options.host !== "127.0.0.1") throw new Error(`an example reached for ${address}`);
  return connect.apply(this, args);
};

// A page is served on a free port, is fetched once, and then lets its process end.
const { listen } = Server.prototype;
Server.prototype.listen = function (_port, ...rest) {
  this.once("listening", async () => {
    const response = await fetch(`http://127.0.0.1:${this.address().port}/`);
    if (!response.ok || !/<html/i.test(await response.text())) throw new Error(`the page gave ${response.status}`);
    appendFileSync(process.env.DOCS_SERVED, `${response.url}\n`);
    this.unref().closeAllConnections();
  });
  return listen.call(this, 0, ...rest);
};
