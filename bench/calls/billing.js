// Billed input for TutorMoments, 7 tutors x 2 modes, as a share of the same calls uncached.
// Usage: node bench/calls/billing.js [moments, default 104]
import { join } from "node:path";
import { measureTutorlab, paperCast, scratch, startEndpoint, writeMoments } from "./support.js";

/** Time runs fifty times as fast: a reply takes five seconds, and a cache lasts five minutes. */
const [latencyMs, lifetimeMs] = [100, 6000];
const data = writeMoments(Number(process.argv[2] ?? 104));

const table = [];
for (const [provider, minimumTokens] of [
  ["openai", 1024],
  ["anthropic", 1024],
  ["anthropic", 4096],
]) {
  const endpoint = await startEndpoint({ latencyMs, cache: { minimumTokens, lifetimeMs } });
  const cast = paperCast((name) => endpoint.model(name, provider));
  await measureTutorlab(
    "run",
    "moments",
    "--data",
    data,
    ...cast,
    "--out",
    join(scratch, provider + minimumTokens),
    "--concurrency",
    64,
  );
  const { replies: calls, inputTokens, billedTokens } = await endpoint.stats();
  table.push({
    provider,
    minimumTokens,
    calls,
    inputTokens: Math.round(inputTokens),
    billed: (billedTokens / inputTokens).toFixed(3),
  });
}
console.table(table);
process.exit();
