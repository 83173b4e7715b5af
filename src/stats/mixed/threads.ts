import { Worker } from "node:worker_threads";
import { type ChainResult, type Job, runChains } from "./chain.js";

/**
 * Runs a job's chains on this thread and `threads - 1` workers. A chain depends only on the seed and its index, so it
 * does not matter which thread claims it, and a small model is done before any worker has started.
 */
export async function sampleChains(job: Job, threads: number): Promise<ChainResult[]> {
  const claimed = new Int32Array(new SharedArrayBuffer(4));
  // A worker needs compiled code, which a test runner that loads the TypeScript sources does not have.
  const workerCount = import.meta.url.endsWith(".ts") ? 0 : Math.min(threads, job.chains) - 1;
  const workers: Worker[] = [];
  const results: ChainResult[] = [];
  try {
    await new Promise<void>((resolve, reject) => {
      const deliver = (result: ChainResult): void => {
        if (results.push(result) === job.chains) resolve();
      };
      for (let started = 0; started < workerCount; started++) {
        // Flags meant for the main script, such as --input-type, would stop a worker from loading.
        const worker = new Worker(new URL("./worker.js", import.meta.url), {
          workerData: { job, claimed },
          execArgv: [],
        });
        workers.push(worker.on("message", deliver).on("error", reject));
      }
      runChains(job, claimed, deliver).catch(reject);
    });
  } finally {
    Atomics.store(claimed, 0, job.chains);
    for (const worker of workers) void worker.terminate();
  }
  return results.sort((a, b) => a.index - b.index);
}
