import { join } from "node:path";
import type { TokenCounts } from "../../models/model.js";
import { readLog } from "../append-log.js";
import { type Role, RUN_FILES, type StoredCall } from "../format.js";
import { compareText } from "../hash.js";
import { readManifest } from "../manifest.js";

export type UsageTotals = TokenCounts & {
  /** Every recorded call, usable or not. */
  calls: number;
  failedCalls: number;
  /** Replies whose provider reported no token counts. Their tokens are not in the totals. */
  uncountedCalls: number;
  /** US dollars; null when the price of any call is unknown. */
  cost: number | null;
  seconds: number;
};

export type Usage = UsageTotals & { byModel: (UsageTotals & { role: Role; model: string })[] };

const TOKEN_KINDS = ["inputTokens", "outputTokens", "cachedInputTokens", "reasoningTokens"] as const;

/** What a run has used, in all and by role and model. */
export async function usage(run: string | { folder: string }): Promise<Usage> {
  const folder = typeof run === "string" ? run : run.folder;
  const { models } = await readManifest(folder);
  const totals = noUsage();
  const byModel = new Map<string, Usage["byModel"][number]>();
  for await (const { value: call } of readLog<StoredCall>(join(folder, RUN_FILES.calls), "key")) {
    const { role, model } = call;
    const own = byModel.get(`${role} ${model}`) ?? { role, model, ...noUsage() };
    byModel.set(`${role} ${model}`, own);
    const isFree = call.text === undefined || models[role][model]?.model.startsWith("local:");
    for (const sum of [totals, own]) add(sum, call, isFree ? 0 : null);
  }
  const sorted = [...byModel].sort(([left], [right]) => compareText(left, right));
  return { ...totals, byModel: sorted.map(([, own]) => own) };
}

function noUsage(): UsageTotals {
  const tokens = { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0, reasoningTokens: 0 };
  return { calls: 0, failedCalls: 0, uncountedCalls: 0, ...tokens, cost: 0, seconds: 0 };
}

function add(sum: UsageTotals, { tokens, failure, text, seconds }: StoredCall, cost: number | null): void {
  sum.calls++;
  if (failure) sum.failedCalls++;
  if (text !== undefined && !tokens) sum.uncountedCalls++;
  for (const kind of TOKEN_KINDS) sum[kind] += tokens?.[kind] ?? 0;
  sum.cost = sum.cost === null || cost === null ? null : sum.cost + cost;
  sum.seconds += seconds;
}
