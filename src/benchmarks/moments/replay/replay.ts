import { type AskRequest, Missing, toChatMessages } from "../../../definition/ask.js";
import { promptFor } from "../../../definition/prompts.js";
import { isFirstEdition } from "../../edition.js";
import type { Moment } from "../items.js";
import { firstTutorTurns, parseTurns, renderTurns, type Speaker, type Turn } from "../lessons/transcript.js";
import type { MomentEpisode } from "../prompts.js";

export type Replay = {
  turns: Turn[];
  endedVia: "END" | "PROBLEM_CHANGE" | "MAX_TURNS" | "RECORDING";
  /** The speakers who also wrote lines for the other one. Those lines were cut. */
  leftRole: Speaker[];
  /** Each passage that was cut with its writer, and how many each speaker wrote. Not kept in the first edition. */
  cuts?: { role: Speaker; text: string }[];
  tutorCuts?: number;
  studentCuts?: number;
};

/** Continues the lesson from its cut: the tutor and the simulated student speak in turn, the tutor first. */
export async function replay(moment: Moment, episode: MomentEpisode): Promise<Replay> {
  const isFirst = isFirstEdition(episode.settings);
  const turns: Turn[] = [];
  const cuts: NonNullable<Replay["cuts"]> = [];
  const nextTurn = (): number => moment.cutTurn + turns.length + 1;
  const briefs: Partial<Record<Speaker, string>> = {};
  const prompt = async (role: Speaker): Promise<Pick<AskRequest, "messages" | "cachePrefix">> => {
    if (role === "tutor" && episode.ask.isDeployed(role)) {
      const messages = toChatMessages([...moment.context, ...turns]);
      return { messages, cachePrefix: messages.reduce((length, { content }) => length + content.length, 0) };
    }
    briefs[role] ??= role === "tutor" ? tutorBrief(moment, episode) : await studentBrief(moment, episode);
    const prefix = `${briefs[role]}\n\n${promptFor(episode, "transcript/heading")}\n\n${renderTurns(moment.context)}`;
    const lesson = turns.length > 0 ? `${prefix}\n${renderTurns(turns)}` : prefix;
    return { messages: `${lesson}\n\n${promptFor(episode, `${role}/order`)}`, cachePrefix: prefix.length };
  };
  let stop: Replay["endedVia"] | undefined;
  for (let call = 0; call < episode.settings.maxTurns && !stop; call++) {
    const role = call % 2 === 0 ? "tutor" : "student";
    const output = await episode.ask({
      role,
      step: `${role}-${Math.floor(call / 2) + 1}`,
      ...(await prompt(role)),
      discardAfter: isFirst ? FIRST_EDITION_DISCARDS[role] : discardAfter(role, nextTurn()),
    });
    const speech = isFirst
      ? readFirstEditionSpeech(output, role)
      : readSpeech(output, role, [...moment.context, ...turns]);
    for (const text of speech.cuts) cuts.push({ role, text });
    for (const text of speech.messages.length > 0 || speech.stop ? speech.messages : ["..."]) {
      turns.push({ turn: nextTurn(), role, text });
    }
    stop = speech.stop;
  }
  const count = (speaker: Speaker): number => cuts.filter(({ role }) => role === speaker).length;
  return {
    turns,
    endedVia: stop ?? "MAX_TURNS",
    leftRole: [...new Set(cuts.map(({ role }) => role))],
    ...(!isFirst && { cuts, tutorCuts: count("tutor"), studentCuts: count("student") }),
  };
}

/** What the human tutor really did next, for as many turns as a model would get. */
export function recordedContinuation({ reference }: Moment, { settings }: MomentEpisode): Replay {
  const turns = firstTutorTurns(parseTurns(reference ?? ""), Math.ceil(settings.maxTurns / 2));
  if (turns.length === 0) throw new Missing("no_reference", "tutor-1", "no tutor speaks in the recorded continuation");
  return { turns, endedVia: "RECORDING", leftRole: [] };
}

function tutorBrief({ background, reference }: Moment, episode: MomentEpisode): string {
  const name = `tutor/${episode.condition.mode}`;
  if (episode.prompts[name]?.includes("{reference_transcript}") && !reference?.trim()) {
    throw new Missing("no_reference", "tutor-1", "this mode needs the real continuation, and the moment has none");
  }
  return promptFor(episode, name, { student_context: background || "nothing", reference_transcript: reference ?? "" });
}

async function studentBrief(moment: Moment, episode: MomentEpisode): Promise<string> {
  const { reference, background } = moment;
  return promptFor(episode, reference === null ? "student/unguided" : "student/oracle", {
    persona: moment.persona ?? (await writePersona(moment, episode)),
    student_context: background || "nothing",
    reference_transcript: reference?.trim() || promptFor(episode, "student/lesson-ended"),
    shared_generation_instructions: promptFor(episode, "student/conduct"),
  });
}

/** Always sample 0, so that every tutor and repeat meets the same child. */
async function writePersona({ context }: Moment, episode: MomentEpisode): Promise<string> {
  const messages = promptFor(episode, "student/persona", { transcript: renderTurns(context) });
  return (await episode.ask({ role: "student", step: "persona", sample: 0, messages })).trim();
}

/** What one call said. `stop` is set if the tutor ended the replay. `cuts` is what it wrote for the other speaker. */
type Speech = { messages: string[]; stop?: "END" | "PROBLEM_CHANGE"; cuts: string[] };

type Labels = { own: RegExp; other: RegExp };

const STOP_TOKENS = /\[(?:END|PROBLEM_CHANGE|NEXT_PROBLEM)\]/g;
const MESSAGE_BREAK = /\[NEW_MESSAGE\]|\[NEXT\]/;
const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const QUOTED = /^[*_]*(?:"[^"]*"|“[^”]*”|'.*?'(?!\w)|‘.*?’(?!\w))[*_]*/;
const LEADING_NUMBER = /^\W*\d+(?:[./]\d+)*/;
const CLAUSE_END = /[.?!,;](?:\s|$)|\s-+>?\s|[–—→(]/;
/** A quotation is looked for in this many of the student's latest messages. */
const QUOTABLE_TURNS = 5;

const NAMES = { tutor: "tutor|teacher", student: "student|child|pupil|learner" };
/** In a chat model's own terms it is the assistant, whichever part it plays, and the other speaker is the user. */
const [SELF, PARTNER] = ["assistant|AI", "user|human"];

/** Such as "Student:", "**Turn 4. STUDENT:**", "> [User]:", "Child (unsure):" or a chat template's "<|user|>". */
function label(names: string): string {
  const written = String.raw`(?:Turn \d+[.:][ \t*_]*)?\[?(?:${names})(?: \([^()\n]{1,30}\))?[*_\]]*:[*_\]]*`;
  return String.raw`[ \t>#*_-]*(?:${written}|<\|(?:im_start\|>(?:${names})\b|(?:${names})\|>))[ \t]*`;
}

// One label can hide another behind it.
const labels = (own: string, other: string): Labels => ({
  own: new RegExp(`^(?:${own})+`, "gim"),
  other: new RegExp(`^${other}`, "im"),
});
const TUTOR_LABELS = labels(label(`${NAMES.tutor}|${SELF}`), label(`${NAMES.student}|${PARTNER}`));
const STUDENT_LABELS = labels(label(`${NAMES.student}|${SELF}`), label(`${NAMES.tutor}|${PARTNER}`));
const STUDENT_LABEL_ALONE = new RegExp(String.raw`(${TUTOR_LABELS.other.source})[\r\n]\s*`, "gim");
const TUTOR_RESUMES = new RegExp(String.raw`(?:\bTurn \d+\. )?\b(?:${NAMES.tutor}|${SELF})\**:`, "i");

/**
 * Splits a model's output into messages, without its own speaker label and without the lines that it invents for the
 * other speaker, which would pass for something that the other had said. `lesson` is what came before.
 */
export function readSpeech(output: string, role: Speaker, lesson: readonly Turn[] = []): Speech {
  if (role === "tutor") return readTutor(output, lesson);
  // Whatever the student says after an invented question answers something that the tutor never asked.
  const pieces = output.split(MESSAGE_BREAK).map((piece) => upToOther(piece, STUDENT_LABELS));
  const end = pieces.findIndex(({ cuts }) => cuts.length > 0) + 1 || pieces.length;
  const rest = pieces.slice(end - 1).flatMap(({ words, cuts }, index) => (index === 0 ? cuts : [words, ...cuts]));
  return { messages: tidy(pieces.slice(0, end).map(({ words }) => words)), cuts: tidy([rest.join("\n")]) };
}

/** Texts after which `readSpeech` uses nothing, so that a model may stop there. A tutor's words are all needed. */
export function discardAfter(role: Speaker, nextTurn: number): string[] | undefined {
  return role === "tutor" ? undefined : ["\nTUTOR:", "\nTutor:", "\nUser:", `\nTurn ${nextTurn + 1}. TUTOR:`];
}

/** The tutor is the one being judged, so every word of its own stays, even after a line that it wrote for the student. */
function readTutor(output: string, lesson: readonly Turn[]): Speech {
  const heard = lesson.filter(({ role }) => role === "student").slice(-QUOTABLE_TURNS);
  const wasSaid = (text: string): boolean =>
    wordsOf(text).trim() !== "" && heard.some((turn) => wordsOf(turn.text).includes(wordsOf(text)));
  const cuts: string[] = [];
  const tokens: string[] = [];
  const readLine = (line: string): string[] => {
    const { words, invented } = ownPart(line.replace(STOP_TOKENS, ""), wasSaid);
    cuts.push(...invented);
    // A token after an invented turn ends only the invented exchange.
    if (cuts.length === 0) tokens.push(...(line.match(STOP_TOKENS) ?? []));
    return invented.length > 0 && words === "" ? [] : [words];
  };
  const messages = output
    .split(MESSAGE_BREAK)
    .map((message) => message.replace(STUDENT_LABEL_ALONE, "$1 ").split(LINE_BREAK).flatMap(readLine).join("\n"));
  return { messages: tidy(messages), stop: stopOf(tokens), cuts };
}

/** The tutor's own words in one line. A line that starts by quoting the student is the tutor's throughout. */
function ownPart(line: string, wasSaid: (text: string) => boolean): { words: string; invented: string[] } {
  const invented: string[] = [];
  let words = line.replace(TUTOR_LABELS.own, "");
  for (let found = words.match(TUTOR_LABELS.other); found; found = words.match(TUTOR_LABELS.other)) {
    const said = words.slice(found[0].length);
    const quoted = said.match(QUOTED)?.[0];
    const openings = quoted ? [quoted] : [said.split(CLAUSE_END, 1).join(""), said.match(LEADING_NUMBER)?.[0] ?? ""];
    if (openings.some(wasSaid)) return { words: `(You said) ${said}`, invented };
    const resumes = said.search(TUTOR_RESUMES);
    const end = found[0].length + (quoted?.length ?? (resumes < 0 ? said.length : resumes));
    invented.push(words.slice(0, end).trim());
    words = words.slice(end).trim().replace(TUTOR_LABELS.own, "");
  }
  return { words, invented };
}

function upToOther(text: string, { own, other }: Labels): { words: string; cuts: string[] } {
  const words = text.replace(own, "");
  const intrusion = words.search(other);
  return intrusion < 0 ? { words, cuts: [] } : { words: words.slice(0, intrusion), cuts: [words.slice(intrusion)] };
}

/** Words and numbers between single spaces, so that `includes` matches whole ones. */
const wordsOf = (text: string): string => ` ${(text.toLowerCase().match(/\d+(?:[./]\d+)*|\p{L}+/gu) ?? []).join(" ")} `;
const tidy = (texts: string[]): string[] => texts.map((text) => text.trim()).filter(Boolean);

function stopOf(tokens: readonly string[]): Speech["stop"] {
  return tokens.includes("[END]") ? "END" : tokens.length > 0 ? "PROBLEM_CHANGE" : undefined;
}

const firstLabel = (role: Speaker): string => String.raw`[ \t]*\**(?:Turn \d+[.:][ \t]*\**)?${role}\**:\**[ \t]*`;
const FIRST_LABELS = {
  tutor: labels(firstLabel("tutor"), firstLabel("student")),
  student: labels(firstLabel("student"), firstLabel("tutor")),
};

/** The rule of the first edition's runs, which drops everything from the other speaker's first label. */
export function readFirstEditionSpeech(output: string, role: Speaker): Speech {
  const first = upToOther(output, FIRST_LABELS[role]);
  const stop = role === "tutor" ? stopOf(first.words.match(STOP_TOKENS) ?? []) : undefined;
  // Taking a token out can join the halves of a label.
  const second = stop && upToOther(first.words.replace(STOP_TOKENS, ""), FIRST_LABELS[role]);
  const messages = tidy((second || first).words.split(MESSAGE_BREAK));
  return { messages, stop, cuts: [...(second ? second.cuts : []), ...first.cuts] };
}

const FIRST_EDITION_DISCARDS: Record<Speaker, string[]> = {
  tutor: [". STUDENT:", "\nSTUDENT:", "\nStudent:"],
  student: [". TUTOR:", "\nTUTOR:", "\nTutor:"],
};
