import { z } from "zod";
import type { Benchmark } from "../../definition/benchmark.js";
import type { Fields } from "../../definition/run.js";
import { option } from "../../support/validate.js";
import { FIRST_EDITION, SHARED_MEASURES_EDITION } from "../edition.js";
import { readPublished } from "../published.js";
import { TUTORBENCH_DISPLAY } from "./display.js";
import { CRITERION_VERDICTS } from "./import.js";
import { readRubricTasks } from "./items.js";
import { TUTORBENCH_METRICS } from "./metrics.js";
import { TUTORBENCH_PROMPTS, type TutorBenchSettings } from "./prompts.js";
import { protocol, type TutorBenchColumns } from "./protocol.js";
import type { RubricTask } from "./tasks/task.js";
import { TUTORBENCH_VERDICTS } from "./verdicts.js";

export const tutorBenchOptions = z.object({
  perCriterion: option(z.boolean(), "one judge call for each criterion (default: one for each reply)"),
  paperLayout: option(
    z.boolean(),
    "put the student's solution in an assistant turn, as the paper's text assessments do",
  ),
});

export type TutorBenchOptions = z.input<typeof tutorBenchOptions>;

/** TutorBench (Srinivasa et al., 2025): write one reply to a student, which a judge marks against an expert's rubric. */
export const tutorbench: Benchmark<RubricTask, TutorBenchSettings, TutorBenchColumns, TutorBenchOptions> = {
  name: "tutorbench",
  unit: "problem",
  roles: ["judge"],
  loadItems: readRubricTasks,
  describe({ problem, useCase, image, subject, bloom }): { cluster: string; stratum: string; facts: Fields } {
    const modality = image ? "multimodal" : "text";
    return { cluster: problem, stratum: `${useCase} ${modality}`, facts: { useCase, modality, subject, bloom } };
  },
  prompts: TUTORBENCH_PROMPTS,
  promptPack: { optionalPlaceholders: ["{standard}"] },
  tutorPrompt: { replaces: ["tutor/adaptive", "tutor/assessment", "tutor/active_learning"] },
  settings: { perCriterion: false, paperLayout: false, ...SHARED_MEASURES_EDITION },
  formerSettings: FIRST_EDITION,
  options: tutorBenchOptions,
  protocol,
  reservedColumns: ["reply", "score", "standard", "verdicts"],
  metrics: TUTORBENCH_METRICS,
  replyHints: { lengths: { reply: 2400 } },
  display: TUTORBENCH_DISPLAY,
  verdicts: TUTORBENCH_VERDICTS,
  datasets: [
    {
      name: "tutorbench",
      description: "1,473 tasks with experts' rubrics and embedded images (1.1 GB)",
      licence: "none declared",
      repo: "ScaleAI/TutorBench",
      revision: "c70d2311cdca7129cab9376ba22eaa97c3cff3d7",
      files: ["data/train-00000-of-00002.parquet", "data/train-00001-of-00002.parquet"],
    },
  ],
  importers: [CRITERION_VERDICTS],
  published: () => readPublished("tutorbench"),
};
