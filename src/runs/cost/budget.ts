import { InputError } from "../../tables/input-error.js";
import type { Player } from "../cast.js";
import type { RunFolder } from "../folder.js";

export type CostOptions = { maxCost?: number; prices?: string };

export async function withinBudget(players: Player[], _folder: RunFolder, options: CostOptions): Promise<Player[]> {
  if (options.maxCost !== undefined) throw new InputError("--max-cost is not available yet");
  return players;
}
