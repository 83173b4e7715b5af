import { z } from "zod";
import { conversationOptions } from "../../data/conversations/conversation.js";
import { nameOptions } from "../../data/conversations/stand-ins.js";
import type { Configuration } from "../../definition/benchmark.js";
import { option } from "../../support/validate.js";
import { hideNamesInReplies, readTurns } from "./items.js";
import { configureJudge, type JudgeSettings, judgeOptions } from "./judge/index.js";

export const auditOptions = z.object({
  turns: option(z.enum(["all", "last"]), "score all of a conversation's tutor turns (default), or the last"),
  ...judgeOptions.shape,
  ...conversationOptions.shape,
  ...nameOptions.shape,
});

export type AuditOptions = z.input<typeof auditOptions>;

/** A run notes only that it had a roster. The roster's path and names are never stored. */
export type AuditSettings = JudgeSettings & {
  turns: NonNullable<AuditOptions["turns"]>;
  keepNames: boolean;
  hasRoster: boolean;
};

/** What must be the same throughout a run becomes a setting. The other options say how the data is read. */
export async function configureAudit({
  turns,
  keepNames,
  codebook,
  ...reading
}: AuditOptions): Promise<Configuration<AuditSettings>> {
  return {
    settings: {
      ...(await configureJudge({ codebook })),
      ...(turns && { turns }),
      ...(keepNames !== undefined && { keepNames }),
      ...(reading.roster !== undefined && { hasRoster: true }),
    },
    ...(Object.keys(reading).length > 0 && { loadItems: (path, options) => readTurns(path, options, reading) }),
    adaptReplies: (texts, source) => hideNamesInReplies(texts, source, reading),
  };
}
