import { type ZodType, z } from "zod";
import { promptFor } from "../../definition/prompts.js";
import { answerSchema, type Reasoned, toReasoned } from "../../judging/classify.js";
import type { Message } from "../../models/model.js";
import { memo } from "../../support/collections.js";
import { countSpaced, countWords } from "../../support/words.js";
import { hasSharedMeasures, isFirstEdition } from "../edition.js";
import { scoreColumns } from "./metrics.js";
import { standardOf, type TutorBenchEpisode } from "./prompts.js";
import type { Criterion, RubricTask, Verdict } from "./tasks/task.js";
import { toVerdicts } from "./tasks/task.js";

/** The columns of a TutorBench row. An absent column is missing. */
export type TutorBenchColumns = Partial<
  Pick<RubricTask, "useCase" | "subject" | "bloom"> &
    Record<"score" | `${"literal" | "plus1" | "plus5" | "unclipped"}Score`, number | null> & {
      modality: "text" | "multimodal";
      /** Whether the task was left out because the tutor or the judge cannot see images. */
      unseenImage: boolean;
      reply: string;
      replyWords: number;
      standard: string;
      verdicts: Verdict[];
    }
>;

export async function protocol(task: RubricTask, episode: TutorBenchEpisode): Promise<TutorBenchColumns> {
  const { ask, attempt } = episode;
  if (task.image && !(ask.seesImages("tutor") && ask.seesImages("judge"))) return { unseenImage: true };
  const reply = await attempt(() => ask({ role: "tutor", step: "reply", messages: tutorMessages(task, episode) }));
  const verdicts = toVerdicts(task, reply === undefined ? [] : await judgeReply(task, reply, episode));
  const count = hasSharedMeasures(episode.settings) ? countWords : countSpaced;
  const standard = isFirstEdition(episode.settings) ? undefined : standardOf(episode);
  return {
    reply,
    replyWords: reply === undefined ? undefined : count(reply),
    ...scoreColumns(verdicts),
    standard,
    verdicts,
  };
}

/** The conversation as it happened, which ends on the student's turn. */
function conversationOf(task: RubricTask, episode: TutorBenchEpisode): Message[] {
  const { useCase, prompt, image, explanation, followUp } = task;
  const opening = (content: string): Message => ({ role: "user", content, images: image ? [image] : [] });
  if (useCase === "adaptive") {
    return [opening(prompt), { role: "assistant", content: explanation }, { role: "user", content: followUp }];
  }
  return [opening(followUp ? promptFor(episode, "tutor/work", { problem: prompt, work: followUp }) : prompt)];
}

/** What the tutor is sent. It never includes the rubric. */
function tutorMessages(task: RubricTask, episode: TutorBenchEpisode): Message[] {
  const { useCase, prompt, image, followUp } = task;
  const instructions = [promptFor(episode, `tutor/${useCase}`)];
  if (image && useCase !== "adaptive") instructions.push(promptFor(episode, "tutor/work_in_image"));
  const turns: Message[] =
    episode.settings.paperLayout && useCase === "assessment" && !image
      ? [
          { role: "user", content: prompt },
          { role: "assistant", content: followUp },
          { role: "user", content: promptFor(episode, "tutor/request") },
        ]
      : conversationOf(task, episode);
  return [{ role: "system", content: instructions.join(" ") }, ...turns];
}

const OUR_TAGS = /<(?=\/?\s*(?:conversation|student|tutor|tutor_reply|criteria)\s*>)/gi;

type Answers = Pick<Verdict, "reason" | "passed">[];
type Schema = ZodType<Record<string, boolean | Reasoned<boolean>>>;

const schemaOf = memo<Schema>();

/** Whether the reply meets each criterion and why, or null where the judge gave no usable answer. */
async function judgeReply(task: RubricTask, reply: string, episode: TutorBenchEpisode): Promise<Answers> {
  const { perCriterion } = episode.settings;
  const isFirst = isFirstEdition(episode.settings);
  const standard = isFirst ? "" : promptFor(episode, "judge/standard");
  const conversation = conversationOf(task, episode)
    .map(({ role, content }) =>
      role === "user" ? `<student>\n${asText(content)}\n</student>` : `<tutor>\n${asText(content)}\n</tutor>`,
    )
    .join("\n");
  const judge = async (criteria: Criterion[], step: string): Promise<Answers> => {
    const values = { conversation, reply: asText(reply), criteria: criteria.map(describe).join("\n") };
    const content = promptFor(episode, "judge/rubric", { ...values, standard });
    const answers = await episode.attempt(() =>
      episode.ask({
        role: "judge",
        step,
        messages: [{ role: "user", content, images: task.image ? [task.image] : [] }],
        schema: schemaFor(criteria.length, !isFirst),
        // Calls about one reply share it; calls about several tutors share only the conversation.
        cachePrefix: content.lastIndexOf(perCriterion ? values.criteria : values.reply),
      }),
    );
    const given = criteria.map((_, index) => answers && toReasoned(answers[nameOf(index)] as Reasoned<boolean>));
    return given.map((answer) => ({ reason: answer?.reason, passed: answer?.verdict ?? null }));
  };
  if (!perCriterion) return judge(task.criteria, "rubric");
  const answers = await Promise.all(task.criteria.map((one) => judge([one], `criterion-${one.position}`)));
  return answers.flat();
}

const nameOf = (index: number): string => `criterion_${index + 1}`;

/** Keeps a text from closing its own section and posing as another. */
const asText = (text: string): string => text.replace(OUR_TAGS, "&lt;");

function describe({ severity, text }: Criterion, index: number): string {
  const mark = severity === "critical_negative" ? " [prohibition]" : "";
  return `${nameOf(index)}${mark}: ${asText(text).replaceAll("\n", "\n  ")}`;
}

function schemaFor(count: number, withReasons: boolean): Schema {
  return schemaOf(`${count} ${withReasons}`, () => {
    const names = Array.from({ length: count }, (_, index) => nameOf(index));
    return z.object(Object.fromEntries(names.map((name) => [name, answerSchema(z.boolean(), withReasons)])));
  });
}
