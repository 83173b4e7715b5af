import { randomUUID } from "node:crypto";
import { CallError, ModelError } from "../../models/errors.js";
import type { Model, ModelRequest, Reply } from "../../models/model.js";
import { dearestRates, formatDollars, type Price } from "../../models/prices.js";
import type { Player } from "../cast.js";
import { chargeFor } from "./charge.js";
import { mostInputTokens } from "./input-bound.js";
import type { Reservation, Settlement } from "./ledger.js";
import type { Claim, Purse } from "./purse.js";

/** Limits on a reply, in tokens. They are far above the longest so far, since asking again favours short replies. */
const LIMITS = { first: 16_000, roomy: 4096, plain: 1024, least: 256 };
const TIMES_LONGEST = { roomy: 4, plain: 2 };
const GROWTH_AFTER_CUT = 4;
/** For a model whose own limit is unknown. */
const HIGHEST_LIMIT = 128_000;
const LIMIT_REFUSED = /max_(completion_)?tokens|in the completion/;

export type Terms = {
  purse: Purse;
  price: Price;
  /** The output tokens of the model's longest whole reply in this run; 0 for none. */
  longest: number;
  /** Whether its calls go to a batch API, where they outlive the sitting. */
  batch: boolean;
  onNotice?: (message: string) => void;
};

/** The model's `complete`, with each attempt reserved before it is sent and settled afterwards. */
export function cappedCompletion({ role, spec, model }: Player, terms: Terms): Model["complete"] {
  const { purse, price, batch, onNotice } = terms;
  const { ledger } = purse;
  const keptBy = batch ? "batch" : model.holds && "queue";
  let { longest } = terms;
  /** The most by which a bill has passed its worst case, as when a server ignores the limit. */
  let excess = 0;

  function limitsFor(id: string, own: number | undefined, ceiling: number): Claim["limits"] {
    // A batch or a worker may still hold this call, with the limit that it was given.
    const held = ledger.open.get(id)?.maxTokens;
    const cut = ledger.cutAt.get(id) ?? 0;
    const plain = Math.max(
      longest ? LIMITS.plain : LIMITS.roomy,
      TIMES_LONGEST.plain * longest,
      GROWTH_AFTER_CUT * cut,
    );
    const untried = longest === 0 && price.maxOutputTokens !== undefined;
    const roomy = own ?? Math.max(untried ? LIMITS.first : LIMITS.roomy, TIMES_LONGEST.roomy * longest);
    const least = Math.max(longest || LIMITS.least, 2 * cut);
    const top = Math.min(ceiling, held ?? ceiling);
    return { roomy: Math.min(top, roomy), plain: Math.min(top, held ?? plain), least: Math.min(top, least) };
  }

  function settle({ id, cost: worst }: Reservation, cost: number | null, cut?: Settlement["cut"]): void {
    ledger.write({ event: "settle", id, cost: cost ?? worst, unseen: cost === null || undefined, cut });
    if (cost === null || cost <= worst * (1 + 1e-9)) return;
    if (excess === 0) {
      const sums = `${formatDollars(cost)} for a call whose tokens allowed ${formatDollars(worst)}`;
      onNotice?.(`${spec.label} billed ${sums}. Later calls set more aside, but it may pass the cap.`);
    }
    excess += cost - worst;
  }

  /** The reply, or nothing if the cap's own limit cut it short. */
  async function attempt(request: ModelRequest, signal: AbortSignal): Promise<Reply | undefined> {
    const id = request.id as string;
    const own = request.maxTokens ?? ("model" in spec ? spec.maxTokens : undefined);
    const ceiling = own ?? price.maxOutputTokens ?? HIGHEST_LIMIT;
    const inputTokens = await mostInputTokens(request, price);
    const rates = dearestRates(price, inputTokens, batch);
    const claim: Claim = {
      ...{ id, keptBy, perToken: rates.output },
      // Read when the call's turn comes, by when more replies have been seen.
      get fixed(): number {
        return inputTokens * rates.input + excess;
      },
      get limits(): Claim["limits"] {
        return limitsFor(id, own, ceiling);
      },
    };
    // Under the old name, a batch would hand back the same cut reply.
    const name = ledger.cutAt.has(id) ? `${id}-${ledger.cutAt.get(id)}` : id;
    // A queue that has lost a call may have had it billed, so only one that it holds counts once.
    const isKept = ledger.open.has(id) && (batch || (await model.holds?.({ ...request, id: name }, signal)));
    const reservation = (isKept && purse.resume(id, keptBy)) || (await purse.reserve(claim));
    const { maxTokens } = reservation;
    try {
      const reply = await model.complete({ ...request, id: name, maxTokens }, signal).catch((error) => {
        throw failed(error, reservation, maxTokens < ceiling);
      });
      const { fault, tokens, batched } = reply;
      const cost = chargeFor(price, { ...reply, failure: fault ?? reply.text === "" });
      const written = tokens?.outputTokens ?? 0;
      // A reply that ends well short of our limit has met another, such as a full context.
      const isCut = fault === "truncated" && maxTokens < ceiling && (written === 0 || written >= maxTokens / 2);
      if (!fault) longest = Math.max(longest, written);
      settle(reservation, cost, isCut ? { role, model: spec.label, tokens, batched } : undefined);
      return isCut ? undefined : reply;
    } catch (error) {
      if (!(error instanceof CallError)) purse.halt(error);
      throw error;
    } finally {
      purse.release();
    }
  }

  /** Settles a failed attempt where its outcome is final, and gives the error to throw. */
  function failed(error: unknown, reservation: Reservation, limitIsOurs: boolean): unknown {
    // A refused key or spent quota costs nothing, but says nothing of a batch that is already submitted.
    if (error instanceof ModelError && !batch) settle(reservation, 0);
    if (!(error instanceof CallError)) return error;
    settle(reservation, error.unbilled ? 0 : null);
    if (!limitIsOurs || error.reason === "unavailable" || !LIMIT_REFUSED.test(error.message)) return error;
    const remedy = "Give its own limit as maxOutputTokens in --prices";
    const limit = `the limit of ${reservation.maxTokens} tokens that --max-cost sent`;
    return new ModelError(spec.label, `it refused ${limit} (${error.message}). ${remedy}`);
  }

  return async (request, signal) => {
    const id = request.id ?? randomUUID();
    // Without a cap, only calls that an earlier cap left unfinished need care.
    if (purse.cap === Infinity && !ledger.open.has(id) && !ledger.cutAt.has(id)) return model.complete(request, signal);
    for (;;) {
      const reply = await attempt({ ...request, id }, signal);
      if (reply) return reply;
    }
  };
}
