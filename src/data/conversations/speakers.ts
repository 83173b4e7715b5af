import { InputError, type Place } from "../../support/errors.js";
import { firstFew } from "../../support/words.js";
import { simplify } from "../tables/columns.js";
import type { LeftOutReason, Role } from "./conversation.js";
import { leaveOut, type Transcript } from "./transcript.js";

/** Each pattern is tried on a simplified name, in which "T/R 1" is "tr1". */
const TUTOR = /tutor|teacher|instructor|assistant|^(t|ai|bot|chatbot|gpt|chatgpt|model)\d*$|^tr\d+$/;
const STUDENT = /student|pupil|learner|^(s|ss|child|children|class|user|human)\d*$/;
const SYSTEM = /^(system|developer)$/;
const TOOL = /^(tool|function)s?(call|use|result|response|output)?$|^(observation|ipython)$/;
const SPEAKERS_LISTED = 20;

type Kind = Role | Extract<LeftOutReason, "system" | "tool" | "no_speaker">;
const kinds = new Map<string, Kind | undefined>();

/** What a speaker is, if the name alone says so. A "student teacher" could be either. */
export function evidentKind(speaker: string): Kind | undefined {
  if (kinds.has(speaker)) return kinds.get(speaker);
  const name = simplify(speaker);
  const [isTutor, isStudent] = [TUTOR.test(name), STUDENT.test(name)];
  let kind: Kind | undefined = isTutor === isStudent ? undefined : isTutor ? "tutor" : "student";
  if (SYSTEM.test(name)) kind = "system";
  if (TOOL.test(name)) kind = "tool";
  if (name === "") kind = "no_speaker";
  if (kinds.size > 10_000) kinds.clear();
  kinds.set(speaker, kind);
  return kind;
}

/** Gives messages their roles, and remembers the conversations in which the tutor could not be told. */
export class TutorFinder {
  readonly #named: Map<string, string>;
  readonly #heard = new Set<string>();
  /** How many conversations each speaker is in, among those with no known tutor. */
  readonly #candidates = new Map<string, number>();
  #firstDoubt: Place | undefined;
  #hasTutor = false;

  constructor(tutorSpeakers: readonly string[]) {
    this.#named = new Map(tutorSpeakers.map((name) => [simplify(name), name]));
  }

  /** Sets `role` on every message of the dialogue, and counts the others as left out. */
  assignRoles(transcript: Transcript): void {
    const { messages } = transcript;
    const speakers = new Set<string>();
    for (const { speaker } of messages) speakers.add(speaker);
    const named = this.#named.size > 0 ? [...speakers].filter((speaker) => this.#named.has(simplify(speaker))) : [];
    for (const speaker of named) this.#heard.add(simplify(speaker));
    let [hasTutor, hasStranger] = [transcript.replies !== undefined, false];
    for (const message of messages) {
      const known = message.role ?? evidentKind(message.speaker);
      // Whoever is named is the only tutor, so that a log in which a model plays the student can be read.
      const kind = named.includes(message.speaker) ? "tutor" : known === "tutor" && named[0] ? "student" : known;
      if (kind === undefined || kind === "tutor" || kind === "student") message.role = kind ?? "student";
      else if (message.text !== "" || kind !== "no_speaker") leaveOut(transcript, kind);
      hasTutor ||= kind === "tutor";
      hasStranger ||= kind === undefined;
    }
    this.#hasTutor ||= hasTutor;
    if (hasTutor && this.#heard.size === this.#named.size) return;
    const people = new Set(messages.flatMap(({ speaker, role }) => (role ? speaker : [])));
    for (const speaker of people) this.#candidates.set(speaker, (this.#candidates.get(speaker) ?? 0) + 1);
    if (!hasTutor && hasStranger && (people.size > 1 || !this.#hasTutor)) this.#firstDoubt ??= transcript.place;
  }

  /** Throws if a named tutor never spoke, or if nobody was named and some conversation's tutor is not evident. */
  finish(path: string): void {
    const silent = [...this.#named].find(([key]) => !this.#heard.has(key))?.[1];
    const all = [...this.#candidates].sort((left, right) => right[1] - left[1]).map(([name]) => JSON.stringify(name));
    const list = `the speakers are ${firstFew(all, SPEAKERS_LISTED)}`;
    if (silent !== undefined) throw new InputError(`\`tutorSpeaker\` "${silent}" never speaks; ${list}`, { path });
    if (this.#firstDoubt && this.#named.size === 0) {
      throw new InputError(
        `cannot tell who the tutor is: ${list}. Name each tutor with \`tutorSpeaker\``,
        this.#firstDoubt,
      );
    }
  }
}
