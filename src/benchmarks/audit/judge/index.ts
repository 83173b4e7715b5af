import { existsSync } from "node:fs";
import { z } from "zod";
import type { Episode } from "../../../definition/benchmark.js";
import type { Concern, Section } from "../../../definition/display.js";
import type { Metric } from "../../../definition/metric.js";
import type { Fields, Row } from "../../../definition/run.js";
import type { Case, VerdictDeclaration } from "../../../definition/verdicts.js";
import { underHeadings } from "../../../definition/verdicts.js";
import { reasonColumn } from "../../../judging/codebooks/dimensions.js";
import { InputError } from "../../../support/errors.js";
import { option } from "../../../support/validate.js";
import { type AuditTurn, replyOf } from "../items.js";
import type { Codebook, Question } from "./codebook.js";
import { type Code, codebookOf, readCodes } from "./codes.js";
import { type JudgedTurn, renderDialogue, solutionOf, toJudgedTurn } from "./dialogue.js";
import { DIMENSION_CODEBOOK } from "./dimensions.js";
import { STRATEGY_CODEBOOK } from "./strategies.js";

export const JUDGE_SCORER = "judge";

const BUILT_IN = { mrbench: DIMENSION_CODEBOOK, moments: STRATEGY_CODEBOOK };

/** A run holds the user's codes themselves, so it needs their file only once. */
export type JudgeSettings = { codebook: keyof typeof BUILT_IN | Code[] };

export const JUDGE_SETTINGS: JudgeSettings = { codebook: "mrbench" };

export const judgeOptions = z.object({
  /** A table has the columns `code` and `definition`, and may have `example` and `desirable`. */
  codebook: option(
    z.string(),
    "what the judge rates: mrbench (default), moments, or a table of your codes",
    "name|file",
  ),
});

/** The settings that the options ask for. Throws an `InputError` for an unknown codebook or a faulty table. */
export async function configureJudge({ codebook }: z.output<typeof judgeOptions>): Promise<Partial<JudgeSettings>> {
  if (codebook === undefined) return {};
  const name = codebook.toLowerCase();
  if (Object.hasOwn(BUILT_IN, name)) return { codebook: name as keyof typeof BUILT_IN };
  if (existsSync(codebook)) return { codebook: await readCodes(codebook) };
  throw new InputError(`\`codebook\` is "mrbench", "moments" or a table of codes, and there is no file ${codebook}`);
}

const ownCodebooks = new WeakMap<Code[], Codebook>();

/** The codebook of a run with these settings. */
function codebookIn(settings: Fields): Codebook {
  const { codebook } = { ...JUDGE_SETTINGS, ...settings };
  // A copy without text has lost the setting.
  if (typeof codebook === "string") return BUILT_IN[codebook] ?? codebookOf([], "");
  const own = ownCodebooks.get(codebook) ?? codebookOf(codebook, "code_");
  ownCodebooks.set(codebook, own);
  return own;
}

/** Has the judge read a reply at this turn. Gives the columns of its labels and reasons. */
export function judgeReply(item: AuditTurn, reply: string, episode: Episode): Promise<Fields> {
  return codebookIn(episode.settings).judge(toJudgedTurn(item, reply), episode);
}

/** The metrics of the judge's labels, which only the rows that it was given have. */
export function judgeMetrics(settings: Fields): Metric[] {
  const { metrics, questions } = codebookIn(settings);
  const labels = { columns: questions.map(({ name }) => name), of: "item" };
  return metrics.map((metric) => ({ ...metric, scorer: JUDGE_SCORER, labels }));
}

const labelOf = (row: Row, { name }: Question): string | undefined => row[name] as string | undefined;
const reasonOf = (row: Row, { name }: Question): string | undefined => row[reasonColumn(name)] as string | undefined;
const isNotAsked = (row: Row, { follows }: Question): boolean => follows !== undefined && row[follows] === "no";

/** The faults that the judge found in a turn, with its reasons. */
export function judgedConcerns(row: Row, settings: Fields): Concern[] {
  return codebookIn(settings).questions.flatMap((question) => {
    const found = question.faults?.[labelOf(row, question) ?? ""];
    return found ? { ...found, reason: reasonOf(row, question) } : [];
  });
}

/** The judge's labels and reasons, for the viewer. */
export function judgedSection(row: Row, settings: Fields): Section {
  const answered = codebookIn(settings).questions.filter((question) => labelOf(row, question) !== undefined);
  return {
    title: "The judge",
    blocks: answered.map((question) => ({
      kind: "text",
      label: `${question.heading}: ${labelOf(row, question)}`,
      text: reasonOf(row, question) || "(No reason given.)",
    })),
  };
}

/** None for a row that has no reply. */
function questionsOn(turn: JudgedTurn | undefined, settings: Fields): Question[] {
  const codebook = codebookIn(settings);
  return turn ? (codebook.questionsOn?.(turn) ?? codebook.questions) : [];
}

function turnOf(row: Row, item: AuditTurn): JudgedTurn | undefined {
  const reply = replyOf(item, row);
  return reply?.trim() ? toJudgedTurn(item, reply) : undefined;
}

/** People answer what the judge does, from the same text. */
export const JUDGE_VERDICTS: VerdictDeclaration<AuditTurn> = {
  casesOf(row, item, { settings }): Case[] {
    const turn = row.judge === null ? undefined : turnOf(row, item);
    if (!turn) return [];
    // A rater gets every question, since leaving some out would tell them what the judge said.
    const verdicts = questionsOn(turn, settings).map((asked) => {
      const { name, question, choices } = asked;
      return { name, question, choices, label: labelOf(row, asked), notAsked: isNotAsked(row, asked) };
    });
    return [{ subject: turn.reply, verdicts, show: () => ({ material: materialOf(turn) }) }];
  },
  rescore: (row, given, item, { settings }) =>
    Object.fromEntries(questionsOn(turnOf(row, item), settings).map(({ name }) => [name, given(name)])),
};

function materialOf(turn: JudgedTurn): string {
  return underHeadings({
    CONVERSATION: renderDialogue(turn),
    "SOLUTION HIDDEN FROM STUDENT": solutionOf(turn),
    "THE TUTOR'S REPLY": turn.reply,
  });
}
