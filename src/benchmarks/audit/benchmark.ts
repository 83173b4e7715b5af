import type { Benchmark } from "../../definition/benchmark.js";
import { AUDIT_DISPLAY } from "./display.js";
import { auditChart, auditScores } from "./figures.js";
import { type AuditTurn, readTurns, recordedTutors, unitOf } from "./items.js";
import { JUDGE_SCORER, JUDGE_SETTINGS, JUDGE_VERDICTS, judgeMetrics } from "./judge/index.js";
import { JUDGE_PROMPTS } from "./judge/prompts.js";
import { KEY_FREE_METRICS, METRIC_HINTS } from "./metrics.js";
import { type AuditOptions, type AuditSettings, auditOptions, configureAudit } from "./options.js";
import { type AuditColumns, protocol } from "./protocol.js";

/** Audits a tutor from its conversations: each of its turns is scored in context, with no model or with a judge. */
export const audit: Benchmark<AuditTurn, AuditSettings, AuditColumns, AuditOptions> = {
  name: "audit",
  unit: "conversation",
  unitOf,
  roles: ["judge"],
  optionalJudge: { settings: Object.keys(JUDGE_SETTINGS), metrics: judgeMetrics },
  loadItems: readTurns,
  shared: ["conversation"],
  describe: ({ conversation, turn }) => ({
    cluster: conversation.student ?? conversation.cluster ?? conversation.id,
    facts: { turn },
  }),
  playedTogether: ({ conversation }) => conversation.id,
  recordedTutors,
  settings: { turns: "all", keepNames: false, hasRoster: false, ...JUDGE_SETTINGS },
  scorers: [JUDGE_SCORER],
  prompts: JUDGE_PROMPTS,
  options: auditOptions,
  configure: configureAudit,
  protocol,
  reservedColumns: ["reply"],
  metrics: KEY_FREE_METRICS,
  metricHints: METRIC_HINTS,
  replyHints: { lengths: { tutor: 400 } },
  verdicts: JUDGE_VERDICTS,
  display: AUDIT_DISPLAY,
  charts: { main: { select: auditScores, draw: auditChart }, other: auditChart },
};
