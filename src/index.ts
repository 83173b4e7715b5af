export { z } from "zod";
export type { CheckOptions, CheckResult, CheckVerdict } from "./analysis/check.js";
export type { CompareOptions } from "./analysis/compare.js";
export type { DifferencesOptions, UnitDifference } from "./analysis/differences.js";
export type { ItemsNeededOptions } from "./analysis/items-needed.js";
export type { Binned, Filters, Question, Results, ScoreRows } from "./analysis/question.js";
export type { SummarizeOptions } from "./analysis/summarize.js";
export { check, compare, differences, itemsNeeded, summarize } from "./api/analysis.js";
export { listData, pullData } from "./api/datasets.js";
export type { BenchmarkSource } from "./api/find-benchmark.js";
export { checkJudges, loadLabels, sampleForLabelling, writeLabelSheet } from "./api/judging.js";
export { type BenchmarkOption, loadRun } from "./api/open-run.js";
export { published } from "./api/published.js";
export { replyCosts } from "./api/reply-costs.js";
export { dryRun, rejudge, replay, run } from "./api/run.js";
export { exportRun, exportWithoutText, importResults, report, verify } from "./api/sharing.js";
export { audit } from "./benchmarks/audit/benchmark.js";
export { auditChart } from "./benchmarks/audit/figures.js";
export { type AnswerVerdict, compareAnswers, equivalentAnswers } from "./benchmarks/intbench/answers/index.js";
export { intbench } from "./benchmarks/intbench/benchmark.js";
export { discoverMessageTaxonomy, type MessageTaxonomy } from "./benchmarks/intbench/categories/discover.js";
export { INTBENCH_REVEALS, INTBENCH_STRATEGIES } from "./benchmarks/intbench/categories/taxonomy.js";
export {
  fixedTimeTeacher,
  noReferenceTeacher,
  patientTeacher,
  publishedTeacher,
  randomTimeTeacher,
} from "./benchmarks/intbench/episode/policies.js";
export { poolTeachers } from "./benchmarks/intbench/episode/pool.js";
export type { IntBenchRow } from "./benchmarks/intbench/episode/row.js";
export type { Decision, TeacherPolicy, TeacherView } from "./benchmarks/intbench/episode/teacher.js";
export { intbenchChart, messageChart, timingChart, tradeOffChart } from "./benchmarks/intbench/figures.js";
export { type Problem, type ReadProblemsOptions, readProblems } from "./benchmarks/intbench/items.js";
export * from "./benchmarks/intbench/study/index.js";
export { readVariants } from "./benchmarks/intbench/transfer/variants.js";
export { moments } from "./benchmarks/moments/benchmark.js";
export { blindingChart, modesChart, momentsChart, momentsScores, strategyChart } from "./benchmarks/moments/figures.js";
export { type Moment, readMoments } from "./benchmarks/moments/items.js";
export { type BuildOptions, type BuiltMoments, buildMoments } from "./benchmarks/moments/lessons/build.js";
export { verifyRelease } from "./benchmarks/moments/lessons/release-manifest.js";
export { type MrBenchLabel, readMrBench } from "./benchmarks/mrbench/items.js";
export { type TestJudgeOptions, testJudge } from "./benchmarks/mrbench/labels/test-judge.js";
export { type CompareMrBenchOptions, compareMrBench } from "./benchmarks/mrbench/metrics.js";
export { tutorbench } from "./benchmarks/tutorbench/benchmark.js";
export { breakdownChart, rubricChart, scoringRuleChart } from "./benchmarks/tutorbench/figures.js";
export { readRubricTasks } from "./benchmarks/tutorbench/items.js";
export { type DifficultyOptions, difficultyFilter, type ItemDifficulty } from "./benchmarks/tutorbench/metrics.js";
export { type RubricRule, type ScoreRubricOptions, scoreRubric } from "./benchmarks/tutorbench/tasks/score.js";
export type { Criterion, RubricTask, Verdict } from "./benchmarks/tutorbench/tasks/task.js";
export type { DryRun } from "./cost/dry-run.js";
export type { Prices } from "./cost/own-prices.js";
export { type Usage, type UsageOptions, usage } from "./cost/usage.js";
export type { Conversation, ConversationOptions, ConversationTurn } from "./data/conversations/conversation.js";
export { readConversations } from "./data/conversations/read-conversations.js";
export { type DatasetDefinition, listHubFiles, type PullOptions, pullDataset } from "./data/download/hub.js";
export { type Column, type ReadTableOptions, readTable, type TableRow } from "./data/tables/read-table.js";
export { type Ask, type AskEach, type AskRequest, Missing } from "./definition/ask.js";
export type { Run } from "./definition/benchmark.js";
export {
  type Benchmark,
  defineBenchmark,
  type Episode,
  type ReplyHints,
  type SummaryOptions,
} from "./definition/benchmark.js";
export type { Cell, DerivedContrast, Observation } from "./definition/cell.js";
export type { Block, Display, Section } from "./definition/display.js";
export type { Metric } from "./definition/metric.js";
export { fill } from "./definition/prompts.js";
export type { Charts, Dataset, DatasetSource, ImportedBatch, Importer } from "./definition/resources.js";
export type { Manifest, Row } from "./definition/run.js";
export type { VerdictDeclaration } from "./definition/verdicts.js";
export * from "./figures/index.js";
export type { CheckJudgesOptions, LabelledRow, LabelsOptions, SampleOptions } from "./judging/check-judges.js";
export { type Category, classify } from "./judging/classify.js";
export { MOMENT_STRATEGIES } from "./judging/codebooks/strategies.js";
export type { LabelTask } from "./judging/label-sample.js";
export type { Label } from "./judging/labels.js";
export type { Image, Message, ModelRequest } from "./models/model.js";
export type { Price } from "./models/prices.js";
export type { ServiceSpec } from "./models/service.js";
export type { ModelSpec } from "./models/spec.js";
export * from "./notebook/index.js";
export type { Progress, RejudgeOptions, RunOptions } from "./runner/options.js";
export type { PolicySpec } from "./runner/policies.js";
export { runWorker, type WorkerOptions } from "./runner/queue/worker.js";
export type { ImportOptions, ImportReport } from "./sharing/import.js";
export type { WithoutTextOptions } from "./sharing/remove-text.js";
export type { Verification, VerifyOptions } from "./sharing/verify/verify.js";
export * from "./stats/index.js";
export { readImage } from "./store/images.js";
export { InputError } from "./support/errors.js";
export * from "./web/index.js";
