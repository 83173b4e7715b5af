// Times one fit in a fresh process, so that the time includes starting workers and the JavaScript compiler's work.
import { fitMixedModel } from "tutorlab";
import { priors, problems } from "./problems.js";

const [name, seed, clock] = process.argv.slice(2);
const now = () =>
  clock === "wall" ? performance.now() / 1e3 : (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const { rows, ...options } = problems[name]();
const start = now();
const { summary, converged } = await fitMixedModel(rows, {
  ...options,
  family: "bernoulli",
  priors,
  seed: Number(seed),
});
const total = now() - start;
if (!converged) throw new Error(`${name} did not converge with seed ${seed}.`);
const ess = Math.min(...summary.map(({ essBulk }) => essBulk));
console.log(JSON.stringify({ sampling: total, total, ess, summary, mebibytes: process.resourceUsage().maxRSS / 1024 }));
