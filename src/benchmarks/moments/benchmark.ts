import type { Benchmark } from "../../definition/benchmark.js";
import { MOMENT_STRATEGIES } from "../../judging/codebooks/strategies.js";
import { CURRENT_EDITION, FIRST_EDITION } from "../edition.js";
import { readPublished } from "../published.js";
import { MOMENT_DISPLAY } from "./display.js";
import { modesChart, momentsChart, momentsScores } from "./figures.js";
import { AI2_RESULTS } from "./import/importer.js";
import { type Moment, readMoments } from "./items.js";
import { RELEASE } from "./lessons/release-manifest.js";
import { cutEstimates, DISCRIMINATION, discrimination, MOMENT_METRICS } from "./metrics.js";
import { configureMoments, type MomentOptions, momentOptions } from "./options.js";
import { MOMENT_PROMPTS, type MomentSettings, UPSTREAM_PACK } from "./prompts.js";
import { HUMAN, type MomentColumns, protocol } from "./protocol.js";
import { classifyActions } from "./strategies/classify.js";
import { strategyEstimates } from "./strategies/estimates.js";
import { MOMENT_VERDICTS } from "./verdicts.js";

/** TutorMoments (Zhang et al., 2026): take over a real lesson where teachers wanted support, or harder thinking. */
export const moments: Benchmark<Moment, MomentSettings, MomentColumns, MomentOptions> = {
  name: "moments",
  unit: "lesson",
  roles: ["student", "judge"],
  loadItems: readMoments,
  describe: ({ lesson, gold }) => ({ cluster: lesson, stratum: gold ?? "", facts: { gold } }),
  prompts: MOMENT_PROMPTS,
  promptPack: UPSTREAM_PACK,
  tutorPrompt: { condition: "mode" },
  noWrittenReplies: "its tutor takes several turns with a simulated student. Name a model or a function",
  settings: { maxTurns: 5, ...CURRENT_EDITION },
  formerSettings: FIRST_EDITION,
  conditions: [{ mode: "plain" }, { mode: "aware" }],
  scorers: ["published", "blind", "strategies"],
  modelFreeTutors: {
    [HUMAN]: {
      ignoresConditions: true,
      warning:
        "The recorded tutor's next turns with the real student, scored by this run's judge. " +
        "The published human baseline is a different measure, taken from teachers' own annotations.",
    },
  },
  deployedTutors: { ignoresConditions: true },
  options: momentOptions,
  configure: configureMoments,
  protocol,
  reservedColumns: [
    "turns",
    "cuts",
    "situation",
    "action",
    "result",
    "actions",
    "overscaffolding",
    "label",
    "strategies",
  ],
  finish: { scorer: "strategies", needs: "published", amend: classifyActions },
  metrics: MOMENT_METRICS,
  replyHints: { lengths: { tutor: 300, student: 60, action: 400, actions: 100, passages: 60, reason: 400 } },
  display: MOMENT_DISPLAY,
  verdicts: MOMENT_VERDICTS,
  gaps: [DISCRIMINATION],
  estimates: (cells, { detail, ...options }) => [
    ...discrimination(cells, options),
    ...cutEstimates(cells, options),
    ...(detail ? strategyEstimates(cells, HUMAN, options) : []),
  ],
  estimateColumns: ({ detail }) => (detail ? ["leftRole", "strategies"] : ["leftRole"]),
  charts: { main: { select: momentsScores, draw: momentsChart }, other: modesChart },
  tables: {
    main: ["appropriate_scaffolding", "appropriate_rigor", "avoids_overscaffolding"],
    names: { strategy: Object.fromEntries(MOMENT_STRATEGIES.map(({ id, name }) => [id, name])) },
  },
  datasets: [RELEASE],
  importers: [AI2_RESULTS],
  published: () => readPublished("moments"),
};
