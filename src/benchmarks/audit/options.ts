import { z } from "zod";
import { conversationOptions } from "../../data/conversations/conversation.js";
import type { Configuration } from "../../definition/benchmark.js";
import { option } from "../../support/validate.js";
import { readTurns } from "./items.js";

export const auditOptions = z.object({
  turns: option(z.enum(["all", "last"]), "score all of a conversation's tutor turns (default), or the last"),
  ...conversationOptions.shape,
});

export type AuditOptions = z.input<typeof auditOptions>;

export type AuditSettings = { turns: NonNullable<AuditOptions["turns"]> };

/** `turns` is a setting of the run. The other options say how the data is read. */
export function configureAudit({ turns, ...reading }: AuditOptions): Configuration<AuditSettings> {
  return {
    settings: turns ? { turns } : {},
    ...(Object.keys(reading).length > 0 && { loadItems: (path, options) => readTurns(path, options, reading) }),
  };
}
