import { type UsageTotals, usage } from "../runs/cost/usage.js";
import { printJson, printTable } from "./print.js";

export async function usageCommand(folder: string, { json }: { json?: boolean }): Promise<void> {
  const used = await usage(folder);
  if (json) return printJson(used);
  const cells = (sum: UsageTotals): string[] => [
    ...[sum.calls, sum.failedCalls, sum.inputTokens, sum.cachedInputTokens, sum.outputTokens].map(String),
    sum.seconds.toFixed(0),
    sum.cost === null ? "unknown" : `$${sum.cost.toFixed(2)}`,
  ];
  printTable({
    columns: [
      "role",
      "model",
      "calls",
      "failed",
      "input tokens",
      "of which cached",
      "output tokens",
      "seconds",
      "cost",
    ],
    rows: [...used.byModel.map((own) => [own.role, own.model, ...cells(own)]), ["all", "", ...cells(used)]],
    notes: used.uncountedCalls > 0 ? [`${used.uncountedCalls} replies came without token counts.`] : [],
  });
}

export async function dryRunCommand(_benchmark: string, _options: object): Promise<void> {
  throw new RangeError("--dry-run is not available yet");
}
