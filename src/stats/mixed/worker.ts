import { parentPort, workerData } from "node:worker_threads";
import { runChains } from "./chain.js";

void runChains(workerData.job, workerData.claimed, (result) => parentPort!.postMessage(result));
