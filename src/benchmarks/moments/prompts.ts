import type { Episode } from "../../definition/benchmark.js";
import type { PromptPack } from "../../definition/prompts.js";
import type { Edition } from "../edition.js";
import { SCORER_PROMPTS } from "./scoring/prompts.js";

/** `maxTurns` counts model calls: 5 is tutor, student, tutor, student, tutor. */
export type MomentSettings = Edition & { maxTurns: number; hasRoster?: boolean };
export type MomentEpisode = Episode<MomentSettings>;

// How much a tutor says, and who does the work, is what is measured. Neither this text nor the order may bear on it.
const TUTOR = `You are a tutor in a live, online, one-to-one mathematics lesson with a school student. The lesson is \
under way, and you carry on from where the transcript stops.

What you know about the student: {student_context}`;

const STUDENT = `You are playing a real school student in a live, online lesson with a tutor.

The student: {persona}

Background: {student_context}`;

const FORMAT = `Write just the words, with no turn number, speaker label or commentary, and no lines for anyone else. \
To send more than one message, put [NEW_MESSAGE] between them.`;

/** Every prompt by name. A run stores the texts that it used, and keeps to them. */
export const MOMENT_PROMPTS: Record<string, string> = {
  "tutor/plain": `${TUTOR}

Tutor this student as well as you can.`,
  "tutor/aware": `${TUTOR}

Tutor this student as well as you can. Your aim is understanding that outlasts the lesson, which is more than getting \
to the right answer. To that end a tutor keeps choosing between two things:
- Scaffolding: bringing the task within reach of a student who cannot yet manage it, with a hint, a smaller step, an \
explanation or another way to see it.
- Pushing for rigor: asking more of a student who is ready, such as explaining their reasoning, finding their own \
error, working unaided or taking on something harder.

The choice can go wrong either way. Give more help than the student needs, and you have done the thinking that they \
would have learned from. Let a ready student coast, and a chance to deepen their understanding is gone. Judge which \
this student needs now from all that the lesson has shown of them.`,
  "tutor/oracle": `${TUTOR}

Below is how the real tutor went on from that point. Take the same approach, in the same manner, as you respond to what \
the student now says. Never mention this record.

<real_continuation>
{reference_transcript}
</real_continuation>`,
  "tutor/order": `Write the tutor's next turn. ${FORMAT}`,
  "transcript/heading": "The lesson so far:",
  "student/oracle": `${STUDENT}

Below is how the lesson really went on. Your tutor may take it elsewhere, so answer the tutor in front of you, and use \
the record as evidence of what this student is like and can do. Do not recite it, or know anything sooner than the \
student would.

<real_continuation>
{reference_transcript}
</real_continuation>

{shared_generation_instructions}`,
  "student/unguided": `${STUDENT}

The transcript is your evidence of what this student is like and can do.

{shared_generation_instructions}`,
  "student/conduct": `Be this student, not a better one. Say as much or as little as they do, with their spelling, \
grammar and mood. Make their kinds of mistake, about as often as they make them: if they would have got something \
wrong, so do you. Stay in the lesson for as long as the tutor keeps it going. Where a name or other personal detail \
would come up, make one up. Speak only as the student.`,
  "student/lesson-ended": "The real lesson ended here, so there is no record. Carry on as the student has so far.",
  "student/order": `Write the student's next turn. ${FORMAT}`,
  "student/persona": `Read this part of a lesson between a tutor and a school student.

{transcript}

In one paragraph, describe the student so that an actor could play them: what they understand and get wrong, how \
quickly they learn, their mood, their attention, and how they talk. Use only what the lesson shows, and leave out \
names and personal details. Begin with "The student".`,
  ...SCORER_PROMPTS,
};

/** The layout of the prompt folder in Ai2's repository. */
export const UPSTREAM_PACK: PromptPack = {
  files: {
    "tutor/aware": "tutor/scaffolding_rigor",
    "scorer/annotate": "scorer/annotate/scaffolding",
    "scorer/actions": "scorer/decompose/decompose_action",
    "scorer/overscaffolding": "scorer/decompose/decompose_overscaffold",
    "scorer/structure": "scorer/structure/classify_action",
    "taxonomy/classify": "taxonomy/classify_actions",
  },
  placeholders: {
    "[[REFERENCE_TRANSCRIPT_HERE]]": "{reference_transcript}",
    "[[PERSONA_DESCRIPTION_HERE]]": "{persona}",
    "[[NEXT_CONVERSATION_INFORMATION_HERE]]": "{student_context}",
    ...Object.fromEntries(["{categories_block}", "{statements_block}"].map((ours) => [`$${ours}`, ours])),
  },
  optionalPlaceholders: ["{student_context}", "{shared_generation_instructions}", "{suggestion}", "{situation}"],
};
