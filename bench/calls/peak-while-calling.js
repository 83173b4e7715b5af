// Loaded into a run by memory.js. At exit it writes the peak MiB as it stood near the run's last call.
import { subscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";

let [calls, mebibytes] = [0, 0];
subscribe("http.client.request.start", () => {
  if (++calls % 100 === 0) mebibytes = Math.round(process.resourceUsage().maxRSS / 1024);
});
process.on("exit", () => writeFileSync(process.env.PEAK_FILE, `${mebibytes}`));
