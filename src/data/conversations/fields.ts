import { describePlace, InputError, type Place } from "../../support/errors.js";
import { type Column, type Columns, simplify } from "../tables/columns.js";

/** Other headings for the column that names a lesson. */
export const LESSON_HEADINGS: string[] = ["lesson", "session", "conversation", "transcript", "dialogue", "conv"]
  .flatMap((word) => [word, `${word} id`])
  .slice(1);

/** Further headings for that column, which count only where it has none of those. The last two are NCTE's and Eedi's. */
export const CHAT_HEADINGS: string[] = ["chat id", "thread id", "dialog id", "obsid", "intervention id"];

/** Columns to read besides the dialogue. One that is `ofMessage` is left on each message's row. */
export type Fields = Record<string, Column & { ofMessage?: true }>;

/** What describes a whole conversation, in any layout. A `kept` field stays among the other columns too. */
export const CONVERSATION_FIELDS: Columns = {
  problem: { fallbacks: ["problem text", "question", "question text"] },
  answer: { fallbacks: ["correct answer", "final answer", "reference answer", "expected answer"] },
  solution: { fallbacks: ["reference solution", "worked solution"] },
  student: { fallbacks: ["student id", "learner id", "pupil id", "user id", "student name", "user"], kept: true },
  tutor: {},
};

/** The heading that the user gave for each field. An empty heading says that the data has no such field. */
export type Headings = ReadonlyMap<string, string>;

const LAYOUT_FIELDS = ["conversation", "speaker", "text", "turn", "sequence", "messages", "response"];

/** Reads the option `column`, whose values are such as "text=Body". */
export function readHeadings(pairs: readonly string[], fields: Columns): Headings {
  const known = [...LAYOUT_FIELDS, ...Object.keys(fields)];
  return new Map(
    pairs.map((pair) => {
      const [, given = "", heading = ""] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
      const field = simplify(given) === "lesson" ? "conversation" : simplify(given);
      if (known.includes(field)) return [field, heading.trim()];
      throw new InputError(`\`column\` takes FIELD=HEADING, not "${pair}". The fields are ${known.join(", ")}`);
    }),
  );
}

/** These columns, each of which is found only under the user's heading if there is one. */
export function withHeadings(columns: Columns, headings: Headings): Columns {
  return Object.fromEntries(
    Object.entries(columns).map(([name, column]) => {
      const heading = headings.get(name);
      if (heading === undefined) return [name, column];
      // No file has a heading with a null character.
      return [name, { ...column, heading: heading || "\0", aliases: [], fallbacks: [], optional: heading === "" }];
    }),
  );
}

/** The error for a conversation whose records disagree about a field. */
export function severalValues(field: string, first: Place, other: Place): InputError {
  const remedy = `Give each its own conversation, or pass the column over with \`column: "${field}="\``;
  return new InputError(`a lesson has one "${field}", and ${describePlace(first)} gives another. ${remedy}`, other);
}
