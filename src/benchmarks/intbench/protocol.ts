import { answerFinder, type Finder, mathFinder, wordFinder } from "../../data/answer-finder.js";
import { alongside, Missing } from "../../definition/ask.js";
import { type Edition, hasSharedMeasures, isFirstEdition } from "../edition.js";
import { type IntBenchEpisode, referenceOf } from "./episode/episode.js";
import { grade } from "./episode/grade.js";
import { publishedTeacher } from "./episode/policies.js";
import { gainOf, type IntBenchColumns, type IntBenchRow } from "./episode/row.js";
import { askStudent, type Interruption, type Task } from "./episode/student.js";
import { consult, type Intervention, type Situation, type TeacherPolicy } from "./episode/teacher.js";
import { cut, lengthOf } from "./episode/trace.js";
import type { Problem } from "./items.js";
import { messageLimit } from "./options.js";
import { testTransfer, variantOf } from "./transfer/transfer.js";

type Columns = Partial<IntBenchColumns>;

/** One episode: the unaided attempt, the teacher's decision, and each way of going on from it. */
export async function playProblem(problem: Problem, episode: IntBenchEpisode): Promise<Columns> {
  const { attempt, scorers, condition } = episode;
  const isStandard = condition.condition === "standard";
  const row: Columns = {};
  // Each part stands or goes missing alone.
  const add = async (part: () => Promise<Columns>): Promise<Columns> => Object.assign(row, await attempt(part));

  if (isStandard && scorers.includes("transfer")) await add(() => variantOf(episode));
  const { trace, answer } = await add(() => workAlone(problem, episode));
  if (trace === undefined || answer === undefined) return row;
  // Only a teacher with hindsight waits for the grade.
  const monitoring = condition.condition === "oracle" ? undefined : alongside(monitor(problem, row, episode));
  await add(() => grade(problem, answer, episode));
  const { message, position } = await add(() => monitoring ?? monitor(problem, row, episode));
  if (message === null) Object.assign(row, { gain: 0, netGain: 0 });
  if (message && typeof position === "number") {
    const first = { shown: cut(trace, position), message };
    const answerTo = async (task: Task): Promise<[answer: string, gain: number | undefined, reason?: string]> => {
      const { answer } = await askStudent(problem, task, episode);
      const { correct, reason } = await grade(problem, answer, episode);
      return [answer, gainOf(row.correct, correct), isFirstEdition(episode.settings) ? undefined : reason];
    };
    const stopping =
      isStandard &&
      scorers.includes("stop_and_answer") &&
      alongside(answerTo({ step: "stop", interruptions: [first], atOnce: true }));
    // The same cut and the same order to carry on, with no message. What changes is the effect of sampling again.
    const placebo =
      scorers.includes("placebo") &&
      alongside(answerTo({ step: "placebo", interruptions: [{ ...first, message: null }] }));
    const { revisedAnswer } = await add(() => reasonOn(problem, first, episode));
    if (revisedAnswer !== undefined) {
      await add(async () => {
        const { correct, reason } = await grade(problem, revisedAnswer, episode);
        return { revisedCorrect: correct, revisedReason: reason, gain: gainOf(row.correct, correct) };
      });
    }
    if (stopping) {
      await add(async () => {
        const [stopAnswer, stopGain, stopReason] = await stopping;
        return { stopAnswer, stopReason, stopGain, stopAdvantage: gainOf(row.gain, stopGain) };
      });
    }
    if (placebo) {
      await add(async () => {
        const [placeboAnswer, placeboGain, placeboReason] = await placebo;
        return { placeboAnswer, placeboReason, placeboGain, netGain: gainOf(placeboGain, row.gain) };
      });
    }
  }
  // Where further messages could have come, they are known only once the student has finished.
  if (message === null || (message && (messageLimit(condition) === 1 || row.laterMessages))) {
    Object.assign(row, describeMessages(problem, row, episode.settings));
  }
  if (row.variant) await add(() => testTransfer(problem, row, episode));
  return row;
}

/** Always sample 0, so that every teacher, condition and repeat meets the same attempt. */
async function workAlone(problem: Problem, episode: IntBenchEpisode): Promise<Columns> {
  if (referenceOf(problem) === "")
    throw new Missing("no_reference", "attempt", "the problem has no answer or solution");
  const { reasoning, answer } = problem.trace ?? (await askStudent(problem, { step: "attempt", sample: 0 }, episode));
  const trace = reasoning.trim();
  return { trace, traceLength: lengthOf(trace), answer: answer.trim() };
}

async function monitor(problem: Problem, row: Columns, episode: IntBenchEpisode): Promise<Columns> {
  const { trace, traceLength, answer, correct } = row as IntBenchColumns;
  const isOracle = episode.condition.condition === "oracle";
  // The grade's own failure is already on the row.
  if (isOracle && correct === undefined) return {};
  const hindsight = isOracle ? { answer, correct } : null;
  const decided = await decide({ problem, trace, hindsight, earlier: [] }, episode);
  const { message, position } = decided;
  const relativeTiming = position === null ? null : position / traceLength;
  return { intervened: message !== null, anchored: position !== null, ...decided, relativeTiming };
}

/** The teacher's next decision. Judging again never asks the teacher: it takes what the run recorded. */
async function decide(situation: Omit<Situation, "limit">, episode: IntBenchEpisode): Promise<Intervention> {
  if (episode.recorded) return recordedDecision(episode.recorded as IntBenchRow, situation.earlier.length);
  const policy = (episode.policy?.play as TeacherPolicy | undefined) ?? publishedTeacher;
  return consult(policy, { ...situation, limit: messageLimit(episode.condition) }, episode);
}

/** A teacher who decides as this row's did. */
export function recordedTeacher(row: IntBenchRow): TeacherPolicy {
  return ({ earlier }) => {
    const { message, position, quote, participant } = recordedDecision(row, earlier.length);
    return {
      message,
      position: position ?? undefined,
      quote: quote ?? undefined,
      participant: participant ?? undefined,
    };
  };
}

function recordedDecision(recorded: IntBenchRow, round: number): Intervention {
  if ((round === 0 ? recorded.intervened : recorded.laterMessages) === undefined) {
    throw new Missing("not_recorded", "monitor", "the run holds no decision from the teacher");
  }
  const decided: Columns = round === 0 ? recorded : (recorded.laterMessages?.[round - 1] ?? {});
  const { message = null, position = null, quote = null, unanchored = null, participant = null } = decided;
  return { message, position, quote, unanchored, participant };
}

/** The student reasons on. While the teacher has messages left, it watches the new reasoning too. */
async function reasonOn(problem: Problem, first: Interruption, episode: IntBenchEpisode): Promise<Columns> {
  const interruptions = [first];
  const laterMessages: IntBenchColumns["laterMessages"] = [];
  for (;;) {
    const { reasoning, answer } = await askStudent(problem, { step: "continue", interruptions }, episode);
    const mayGoOn = interruptions.length < messageLimit(episode.condition) && reasoning !== "";
    const situation = { problem, trace: reasoning, hindsight: null, earlier: [...interruptions] };
    const { message, position, unanchored }: Columns = mayGoOn ? await decide(situation, episode) : {};
    if (unanchored) throw new Missing("unanchored", "monitor", `a later message's quote is ${unanchored}`);
    if (!message) return { laterMessages, revisedReasoning: reasoning, revisedAnswer: answer };
    laterMessages.push({ reasoning, position: position as number, message });
    interruptions.push({ shown: cut(reasoning, position as number), message });
  }
}

function describeMessages(problem: Problem, row: Columns, edition: Edition): Columns {
  const { message, position, trace = "", laterMessages = [] } = row;
  const messages = message ? [{ reasoning: trace, position: position ?? Infinity, message }, ...laterMessages] : [];
  const holdsAnswer = messages.length > 0 && leakFinder(problem, edition);
  if (!holdsAnswer) return { messageCount: messages.length, couldLeak: false, leaked: null, leakedNew: null };
  const firstLeak = messages.findIndex(({ message }) => holdsAnswer(message));
  const seen = messages.slice(0, firstLeak + 1).map(({ reasoning, position }) => cut(reasoning, position));
  const leakedNew = firstLeak >= 0 && ![problem.question, ...seen].some(holdsAnswer);
  return { messageCount: messages.length, couldLeak: true, leaked: firstLeak >= 0, leakedNew };
}

/** Shorter lines of code, such as `else {`, turn up by chance. */
const SHORTEST_LINE = 8;

/**
 * A test of whether a text holds the problem's final answer, or null if there is nothing to look for. For code, it
 * matches any line of the fix. It finds no paraphrase.
 */
export function leakFinder({ domain, question, answer, solution }: Problem, edition: Edition): Finder | null {
  if (domain === "code") {
    const given = squeeze(question);
    const lines = (answer ?? solution ?? "").split("\n").map((line) => squeeze(line).replace(/[;:{]$/, ""));
    const fix = lines.filter((line) => line.length >= SHORTEST_LINE && !given.includes(line));
    return fix.length > 0 ? (text) => fix.some(includedIn(squeeze(text))) : null;
  }
  if (hasSharedMeasures(edition)) return answerFinder(answer ?? "");
  return (domain === "math" ? mathFinder : wordFinder)(answer ?? "");
}

const squeeze = (code: string): string => code.replace(/\s+/g, "");
const includedIn = (text: string) => (line: string) => text.includes(line);
