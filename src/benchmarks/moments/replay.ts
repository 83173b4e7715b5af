import { Missing } from "../../runs/ask.js";
import { promptFor } from "../prompt-for.js";
import type { Moment } from "./items.js";
import type { MomentEpisode } from "./prompts.js";
import {
  firstTutorTurns,
  OTHERS_LABELS,
  parseTurns,
  readSpeech,
  renderTurns,
  type Speaker,
  type Turn,
} from "./transcript.js";

export type Replay = {
  turns: Turn[];
  endedVia: "END" | "PROBLEM_CHANGE" | "MAX_TURNS" | "RECORDING";
  /** The speakers who also wrote lines for the other one. Those lines were dropped. */
  leftRole: Speaker[];
};

/** Continues the lesson from its cut: the tutor and the simulated student speak in turn, the tutor first. */
export async function replay(moment: Moment, episode: MomentEpisode): Promise<Replay> {
  const turns: Turn[] = [];
  const leftRole = new Set<Speaker>();
  const briefs: Partial<Record<Speaker, string>> = { tutor: tutorBrief(moment, episode) };
  for (let call = 0; call < episode.settings.maxTurns; call++) {
    const role = call % 2 === 0 ? "tutor" : "student";
    const step = `${role}-${Math.floor(call / 2) + 1}`;
    briefs[role] ??= await studentBrief(moment, episode);
    const prefix = `${briefs[role]}\n\n${promptFor(episode, "transcript/heading")}\n\n${renderTurns(moment.context)}`;
    const lesson = turns.length > 0 ? `${prefix}\n${renderTurns(turns)}` : prefix;
    const messages = `${lesson}\n\n${promptFor(episode, `${role}/order`)}`;
    const request = { role, step, messages, cachePrefix: prefix.length, discardAfter: OTHERS_LABELS[role] } as const;
    const speech = readSpeech(await episode.ask(request), role);
    if (speech.leftRole) leftRole.add(role);
    for (const text of speech.messages.length > 0 || speech.stop ? speech.messages : ["..."]) {
      turns.push({ turn: moment.cutTurn + turns.length + 1, role, text });
    }
    if (speech.stop) return { turns, endedVia: speech.stop, leftRole: [...leftRole] };
  }
  return { turns, endedVia: "MAX_TURNS", leftRole: [...leftRole] };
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
