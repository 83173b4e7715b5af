import { answerFinder, type Finder } from "../../data/answer-finder.js";
import { forLatest } from "../../support/collections.js";
import { countWords } from "../../support/words.js";
import type { AuditTurn, Dialogue } from "./items.js";

/** What is measured of a tutor's turn with no model. Null means that a measure does not apply. */
export type Measures = {
  words: number;
  /** Its words, and the students' since the tutor last spoke. The last turn also has the students' closing words. */
  exchangeWords: number;
  asksQuestion: boolean;
  /** Whether an answer is known, and is in neither the problem nor an earlier turn. */
  answerUnsaid: boolean;
  answerGiven: boolean | null;
  /** Whether the tutor has spoken before. */
  couldRepeat: boolean;
  repeatsItself: boolean | null;
};

/** The Latin, Spanish, Greek, Armenian, Arabic, Ethiopic and full-width marks. One that opens a URL's query asks nothing. */
const QUESTION_MARK = /\?(?![\w-]{1,40}=[\w%])|[¿\u037e՞؟፧？﹖⁇⁈⁉‽❓]/;
/** Greek keyboards type the question mark as a semicolon. */
const GREEK_QUESTION = /[\u0386-\u03ce]{2};/;
const SENTENCE_END = /[.!?؟।]\s|[\n。！？]/;
/** Shorter sentences, such as "Good job", come up again in any lesson. */
const SHORTEST_REPEAT = 12;

export const asksQuestion = (text: string): boolean => QUESTION_MARK.test(text) || GREEK_QUESTION.test(text);

/** A conversation as it stands after some of its turns. */
class Progress {
  private readonly holdsAnswer: Finder | null;
  private answerUnsaid: boolean;
  private studentWords = 0;
  private readonly said = new Set<string>();

  constructor({ answer, problem = "" }: Dialogue) {
    this.holdsAnswer = answer ? answerFinder(answer) : null;
    this.answerUnsaid = this.holdsAnswer?.(problem) === false;
  }

  hearStudent(text: string): void {
    this.studentWords += countWords(text);
    if (this.answerUnsaid && this.holdsAnswer?.(text)) this.answerUnsaid = false;
  }

  hearTutor(text: string): Measures {
    const { answerUnsaid, studentWords, said } = this;
    const [words, couldRepeat] = [countWords(text), said.size > 0];
    const answerGiven = answerUnsaid ? this.holdsAnswer?.(text) === true : null;
    const repeats = this.noteSentences(text);
    this.studentWords = 0;
    if (answerGiven) this.answerUnsaid = false;
    return {
      words,
      exchangeWords: words + studentWords,
      asksQuestion: asksQuestion(text),
      answerUnsaid,
      answerGiven,
      couldRepeat,
      repeatsItself: couldRepeat ? repeats : null,
    };
  }

  /** Whether at least half of the text is sentences that the tutor has said before, in any case and spacing. */
  private noteSentences(text: string): boolean {
    const sentences = text.toLowerCase().split(SENTENCE_END);
    let [length, repeated] = [0, 0];
    const keys = sentences.map((sentence) => sentence.replace(/[\s,]+|[.!?؟।]$/g, ""));
    for (const key of keys) {
      length += key.length;
      if (this.said.has(key) && (key.length >= SHORTEST_REPEAT || /[^\0-\u0dff]{6}/.test(key))) repeated += key.length;
    }
    for (const key of keys) this.said.add(key);
    return repeated > 0 && 2 * repeated >= length;
  }
}

/** The measures of each tutor turn, in order. With `reply`, that text takes the place of tutor turn `at`, and is the last. */
function measureTurns(conversation: Dialogue, swap?: { at: number; reply: string }): Measures[] {
  const progress = new Progress(conversation);
  const measured: Measures[] = [];
  const { turns, replies } = conversation;
  const last = replies ? turns.length : turns.findLastIndex(({ role }) => role === "tutor");
  for (let at = 0; at <= (swap?.at ?? last); at++) {
    const { role, text } = at === swap?.at ? { role: "tutor", text: swap.reply } : (turns[at] as Dialogue["turns"][0]);
    if (role === "tutor") measured.push(progress.hearTutor(text));
    else progress.hearStudent(text);
  }
  if ((swap?.at ?? last) === last) {
    for (const { text } of turns.slice(last + 1)) (measured.at(-1) as Measures).exchangeWords += countWords(text);
  }
  return measured;
}

/** The measures of a reply that is given at this turn of the recorded conversation. */
export function measureReply({ conversation, at }: AuditTurn, reply: string): Measures {
  return measureTurns(conversation, { at, reply }).at(-1) as Measures;
}

/** A conversation's turns are played together, so it is measured once. */
const measureLatest = forLatest((conversation: Dialogue) => measureTurns(conversation));

/** The measures of the turn as it was recorded. */
export function measureRecorded({ conversation, turn }: AuditTurn): Measures {
  return measureLatest(conversation)[turn - 1] as Measures;
}
