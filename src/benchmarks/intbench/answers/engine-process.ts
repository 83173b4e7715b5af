// The entry of the library's process. Its main thread only keeps watch, since the calculation cannot be interrupted.
import { Worker } from "node:worker_threads";

/** Processor time, not time on the clock, so that a busy machine gives the same verdicts. */
const MAX_SECONDS = 3;
const MAX_MEBIBYTES = 512;
const WATCH_MILLISECONDS = 25;

const worker = new Worker(new URL("./engine-worker.js", import.meta.url));
let watch: ReturnType<typeof setInterval> | undefined;

function reply(verdict: string): void {
  clearInterval(watch);
  process.send?.(verdict);
}

function keepWatch(): void {
  const secondsUsed = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
  const start = secondsUsed();
  watch = setInterval(() => {
    if (secondsUsed() - start > MAX_SECONDS || process.memoryUsage().rss > MAX_MEBIBYTES * 2 ** 20) reply("undecided");
  }, WATCH_MILLISECONDS);
}

worker.on("message", (message) => (message === "started" ? keepWatch() : reply(message)));
worker.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
  reply("undecided");
});
process.on("message", (question) => worker.postMessage(question));
// Ctrl-C reaches this process too, while the run may still be finishing its episodes.
process.on("SIGINT", () => {});
// process.exit would wait for the calculation.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
