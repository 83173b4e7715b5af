import type { Benchmark } from "../../definition/benchmark.js";
import { FIRST_EDITION, SHARED_MEASURES_EDITION } from "../edition.js";
import { readPublished } from "../published.js";
import { classifyMessages } from "./categories/classify.js";
import { INTBENCH_DISPLAY } from "./display.js";
import type { IntBenchSettings } from "./episode/episode.js";
import { countingDeferrals, hasOutdatedGrade } from "./episode/grade.js";
import { POLICIES } from "./episode/policies.js";
import { askFor } from "./episode/replies.js";
import type { IntBenchColumns, IntBenchRow } from "./episode/row.js";
import { intbenchChart } from "./figures.js";
import { type Problem, readProblems } from "./items.js";
import { INTBENCH_METRICS } from "./metrics.js";
import { CONDITIONS, configureIntBench, type IntBenchOptions, intBenchOptions } from "./options.js";
import { INTBENCH_PROMPTS } from "./prompts.js";
import { playProblem, recordedTeacher } from "./protocol.js";
import { buildVariants, GENERATED } from "./transfer/variants.js";
import { INTBENCH_VERDICTS } from "./verdicts.js";

/** Int-Bench (Teo et al., 2026): a teacher watches a student reason, and chooses whether, when and how to step in. */
export const intbench: Benchmark<
  Problem,
  IntBenchSettings,
  Partial<IntBenchColumns & { condition: string; domain: Problem["domain"] }>,
  IntBenchOptions
> = {
  name: "intbench",
  unit: "problem",
  roles: ["student", "judge"],
  loadItems: (path) => readProblems(path),
  describe: ({ cluster, domain }) => ({ cluster, stratum: domain, facts: { domain } }),
  prompts: INTBENCH_PROMPTS,
  promptPack: { optionalPlaceholders: ["{precedence}"] },
  tutorPrompt: { replaces: ["tutor/role"] },
  noWrittenReplies: "its teacher chooses when to speak while a student works. Name a model or a policy",
  settings: { increment: 50, maxLength: 0, pairs: 100, variants: GENERATED, ...SHARED_MEASURES_EDITION },
  formerSettings: FIRST_EDITION,
  conditions: CONDITIONS.map((condition) => ({ condition })),
  // Helpfulness is always scored: naming it alone asks for nothing else.
  scorers: ["helpfulness", "stop_and_answer", "placebo", "transfer", "categories"],
  policies: POLICIES,
  recordedPolicy: recordedTeacher,
  options: intBenchOptions,
  configure: configureIntBench,
  prepare: { scorer: "transfer", file: "variants.jsonl", build: buildVariants },
  protocol: (problem, episode) =>
    countingDeferrals(problem, { ...episode, ask: askFor(problem, episode.ask, episode.settings) }, playProblem),
  reservedColumns: [
    ...["trace", "answer", "correct", "reason", "deferred", "intervened", "message", "position", "quote"],
    ...["unanchored", "participant", "strategy", "reveal", "gain", "variant", "teacher"],
  ],
  isOutdated: (row, problem) => hasOutdatedGrade(row as IntBenchRow, problem),
  finish: { scorer: "categories", amend: classifyMessages },
  metrics: INTBENCH_METRICS,
  replyHints: {
    lengths: { reasoning: 1000, solution: 600, question: 300, answer: 3 },
    // Five looks on average, near the paper's teachers, who mostly spoke a fifth of the way through.
    firstChoice: { poll: 0.8, "message-poll": 0.8, "variant-check": 0.85 },
    quotes: { quote: /<student_work>(.*)<\/student_work>/s },
  },
  display: INTBENCH_DISPLAY,
  verdicts: INTBENCH_VERDICTS,
  charts: { other: intbenchChart },
  tables: { main: ["helpfulness", "frequency", "relative_timing", "transfer"] },
  datasets: [
    {
      name: "math500",
      description: "500 competition mathematics problems with worked solutions, for Int-Bench",
      licence: "MIT",
      repo: "HuggingFaceH4/MATH-500",
      revision: "6e4ed1a2a79af7d8630a6b768ec859cb5af4d3be",
      files: ["test.jsonl"],
    },
    {
      name: "debugeval",
      description: "Faulty Python, C++ and Java programs with their corrections, for Int-Bench",
      licence: "see its card",
      repo: "yangweiqing/DebugEval",
      revision: "main",
      files: ["eval/debugevalsuite_task124.jsonl", "eval/debugevalsuite_task3.jsonl"],
    },
  ],
  published: () => readPublished("intbench"),
};
