import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Model } from "../../models/model.js";
import { isFree } from "../../models/prices.js";
import { InputError } from "../../tables/input-error.js";
import { readLog } from "../append-log.js";
import type { Member, Player } from "../cast.js";
import { RUN_FILES, type StoredCall } from "../format.js";
import { readManifest } from "../manifest.js";
import { cappedCompletion } from "./capped-model.js";
import { chargeFor } from "./charge.js";
import { LEDGER_FILE, Ledger } from "./ledger.js";
import type { Prices } from "./own-prices.js";
import { modelOf, PriceBook } from "./price-book.js";
import { Purse } from "./purse.js";

export type CostOptions = {
  /** US dollars that the run as a whole, over all its sittings, may not pass. It stops resumably before it could. */
  maxCost?: number;
  /** Your own prices, by model or label, or a file of them. They replace the built-in ones, and the run keeps them. */
  prices?: Prices;
};

type Options = CostOptions & {
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
};

/** Whether --batch sends this model's calls to a batch API. */
export const hasBatchApi = (member: Member): boolean => /^(openai|anthropic):/.test(modelOf(member));

/**
 * Keeps the players' prices in the run, and holds their calls to `maxCost`. With a cap, throws an `InputError` if the
 * price of any model, or the cost of the run so far, is unknown.
 */
export async function withinBudget(players: Player[], folder: { path: string }, options: Options): Promise<Player[]> {
  const { maxCost, signal, onNotice } = options;
  const book = await PriceBook.open(folder.path, options.prices);
  const mismatch = book.mismatch(players);
  if (mismatch) onNotice?.(mismatch);
  const isCapped = maxCost !== undefined;
  const unpriced = isCapped && players.find((player) => !book.current(player));
  if (unpriced) throw unknownPrice(unpriced.spec.label);
  book.keep(players);
  if (!isCapped && !existsSync(join(folder.path, LEDGER_FILE))) return players;

  const ledger = await Ledger.open(folder.path);
  let past: Past;
  try {
    past = await readPast(folder.path, book, (place) => isCapped && !ledger.holds(place));
    ledger.write({ event: "start", calls: past.calls, cap: maxCost ?? null });
  } catch (error) {
    ledger.close();
    throw error;
  }
  const purse = new Purse(ledger, maxCost ?? Infinity, past.cost);
  const stop = (): void => purse.halt(signal?.reason);
  signal?.addEventListener("abort", stop);
  const end = (): void => {
    signal?.removeEventListener("abort", stop);
    ledger.close();
  };
  if (players.length === 0) end();
  return players.map((player) => {
    const { role, spec, model } = player;
    const close = async (): Promise<void> => {
      end();
      await model.close?.();
    };
    const price = book.current(player);
    if (!price || isFree(price)) return { ...player, model: { ...model, close } };
    const longest = past.longest.get(`${role} ${spec.label}`) ?? 0;
    const isBatched = hasBatchApi(player) && model.capacity !== undefined;
    const complete = cappedCompletion(player, { purse, price, longest, batch: isBatched, onNotice });
    const check: Model["check"] = (checking) => model.check({ ...checking, free: isCapped });
    return { ...player, model: { ...model, check, complete, close } };
  });
}

type Past = { calls: number; cost: number; longest: Map<string, number> };

/** The journal's length, each model's longest reply, and the cost of the calls at the places to count. */
async function readPast(folder: string, book: PriceBook, counts: (place: number) => boolean): Promise<Past> {
  const { models } = await readManifest(folder);
  const past: Past = { calls: 0, cost: 0, longest: new Map() };
  const bills = new Map<string, { label: string; dearest: number; uncounted: number }>();
  for await (const { value: call } of readLog<StoredCall>(join(folder, RUN_FILES.calls), "key")) {
    const { role, model: label, tokens, failure, text } = call;
    const name = `${role} ${label}`;
    if (tokens && !failure) past.longest.set(name, Math.max(past.longest.get(name) ?? 0, tokens.outputTokens));
    if (!counts(past.calls++) || text === undefined) continue;
    const price = book.recorded(role, label, models[role][label]);
    if (!price) throw unknownPrice(label);
    const bill = bills.get(name) ?? { label, dearest: 0, uncounted: 0 };
    bills.set(name, bill);
    const cost = chargeFor(price, call);
    if (cost === null) bill.uncounted++;
    bill.dearest = Math.max(bill.dearest, cost ?? 0);
    past.cost += cost ?? 0;
  }
  for (const { label, dearest, uncounted } of bills.values()) {
    if (uncounted > 0 && dearest === 0) {
      const fault = `${label} gave no token counts for its ${uncounted} replies, so the cost so far is unknown`;
      throw new InputError(`${fault}. Leave out --max-cost, or use a new --out folder`);
    }
    past.cost += uncounted * dearest;
  }
  return past;
}

function unknownPrice(label: string): InputError {
  const example = JSON.stringify({ [label]: { input: 1, output: 4 } });
  return new InputError(
    `the price of ${label} is unknown, so --max-cost cannot be kept. Give --prices a file such as ${example}, ` +
      "in dollars for a million tokens; 0 is free",
  );
}
