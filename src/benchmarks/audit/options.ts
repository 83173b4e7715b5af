import { z } from "zod";
import { conversationOptions } from "../../data/conversations/conversation.js";
import { nameOptions } from "../../data/conversations/stand-ins.js";
import type { Configuration } from "../../definition/benchmark.js";
import { option } from "../../support/validate.js";
import { readTurns } from "./items.js";

export const auditOptions = z.object({
  turns: option(z.enum(["all", "last"]), "score all of a conversation's tutor turns (default), or the last"),
  ...conversationOptions.shape,
  ...nameOptions.shape,
});

export type AuditOptions = z.input<typeof auditOptions>;

/** A run notes only that it had a roster. The roster's path and names are never stored. */
export type AuditSettings = { turns: NonNullable<AuditOptions["turns"]>; keepNames: boolean; hasRoster: boolean };

/** What must be the same throughout a run becomes a setting. The other options say how the data is read. */
export function configureAudit({ turns, keepNames, ...reading }: AuditOptions): Configuration<AuditSettings> {
  return {
    settings: {
      ...(turns && { turns }),
      ...(keepNames !== undefined && { keepNames }),
      ...(reading.roster !== undefined && { hasRoster: true }),
    },
    ...(Object.keys(reading).length > 0 && { loadItems: (path, options) => readTurns(path, options, reading) }),
  };
}
