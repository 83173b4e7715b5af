import { hash } from "node:crypto";
import { z } from "zod";
import { InputError } from "../../support/errors.js";
import { readText } from "../../support/text-file.js";
import { option } from "../../support/validate.js";
import type { OtherColumns } from "../tables/other-columns.js";
import { readTable } from "../tables/read-table.js";
import type { Conversation } from "./conversation.js";
import { replaceContacts } from "./names/contacts.js";
import { fold, introducedNames, Names, namesIn } from "./names/find-names.js";
import { STAND_INS } from "./names/words.js";

/** The options of everything that stores or sends people's conversations. */
export const nameOptions = z.object({
  /** A table with columns of names, or a text file with a name on each line. */
  roster: option(z.string(), "further names to replace: a table, or a text file with one on each line", "path"),
  /** Default false: names, e-mail addresses and telephone numbers are replaced with stand-ins. */
  keepNames: option(z.boolean(), "store and send names, e-mail addresses and telephone numbers as they are"),
});

const PERSON = "student|pupil|learner|child|parent|guardian|user|teacher|tutor|speaker|sender|author";
const NAME_COLUMN = new RegExp(
  `(?:^|\\.)(?:(?:(?:${PERSON})s?)?[\\W_]?(?:first|last|full|given|family|nick|sur|display|preferred)?[\\W_]?names?|${PERSON})$`,
  "i",
);
/** Such as s12, stu_0042 or a UUID. It names nobody, and users join their other tables by it. */
const OPAQUE_ID = /^(?=.*\d)(?:[\da-f-]+|(?:stu(?:dent)?|user|learner|pupil|[a-z]{0,2})[\W_]?[\d_-]+)$/i;
/** A shorter text in a column may be a category, such as the month May, and must stay whole to group by. */
const FREE_TEXT = /(?:\S+\s+){4}/;

/**
 * Gives the function that replaces the people in a conversation with stand-ins. See docs/reference/names.md.
 * Throws an `InputError` for a roster that holds no name.
 */
export async function standIns(options: z.input<typeof nameOptions>): Promise<(one: Conversation) => Conversation> {
  if (options.keepNames && options.roster) throw new InputError("give either `roster` or `keepNames`");
  if (options.keepNames) return (conversation) => conversation;
  const roster = options.roster === undefined ? undefined : new Names(await readRoster(options.roster));
  return (conversation) => withStandIns(conversation, new Names(peopleIn(conversation), roster));
}

async function readRoster(path: string): Promise<string[]> {
  const entries = /\.txt$/i.test(path) ? [await readText(path)] : await namesInTable(path);
  const names = entries.flatMap((entry) => entry.split("\n").flatMap(namesIn));
  if (names.length === 0) throw new InputError("the roster holds no name", { path });
  return names;
}

async function namesInTable(path: string): Promise<string[]> {
  const aliases = ["full name", "student", "student name", "pupil", "first name", "given name", "first", "names"];
  const rows = await readTable(path, { columns: { name: { aliases, anyHeading: true } }, others: true });
  const isOfNames = (heading: string): boolean => NAME_COLUMN.test(heading) || /^(last|family)$/i.test(heading);
  return rows.flatMap(({ cells, others = {} }) => [
    cells.name,
    ...Object.entries(others).flatMap(([heading, value]) => (isOfNames(heading) && isName(value) ? value : [])),
  ]);
}

const isName = (value: unknown): value is string => typeof value === "string" && !OPAQUE_ID.test(value);

/** The names of a conversation's speakers, of the people in its columns, and of those who are introduced in it. */
function peopleIn({ turns, student, otherColumns }: Conversation): string[] {
  const labels = new Set<unknown>([student]);
  const names = new Set<string>();
  const addLabels = (columns?: OtherColumns): void => {
    for (const heading in columns) {
      if (NAME_COLUMN.test(heading)) for (const label of [columns[heading]].flat()) labels.add(label);
    }
  };
  for (const { speaker, text, otherColumns: own } of turns) {
    labels.add(speaker);
    addLabels(own);
    for (const name of introducedNames(text)) names.add(name);
  }
  addLabels(otherColumns);
  for (const label of labels) if (isName(label)) for (const name of namesIn(label)) names.add(name);
  return [...names];
}

function withStandIns(conversation: Conversation, names: Names): Conversation {
  const { id, turns, replies, problem, answer, solution, student, tutor, otherColumns } = conversation;
  const standIn = standInChooser(names);
  const inText = (text: string): string =>
    names.replace(
      replaceContacts(text, (kind) => `[${kind}]`),
      standIn,
    );
  // Two people may share a stand-in, so whatever groups or identifies rows gets a code.
  const inLabel = (label: string): string =>
    names.replace(replaceContacts(label, codeFor), (name) => codeFor("name", name), { isLabel: true });
  const inCell = (heading: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((inner) => inCell(heading, inner));
    if (value?.constructor === Object) return inColumns(value as OtherColumns);
    if (/phone|mobile/i.test(heading) && /(?:\d\D*){7}/.test(`${value}`)) return codeFor("phone", `${value}`);
    if (!isName(value)) return typeof value === "string" ? replaceContacts(value, codeFor) : value;
    if (NAME_COLUMN.test(heading)) return namesIn(value).length > 0 ? codeFor("name", value) : value;
    return FREE_TEXT.test(value) ? inText(value) : replaceContacts(value, codeFor);
  };
  const inColumns = (columns: OtherColumns): OtherColumns =>
    Object.fromEntries(Object.entries(columns).map(([heading, value]) => [heading, inCell(heading, value)]));
  return {
    ...conversation,
    id: inLabel(id),
    turns: turns.map((turn) => ({
      ...turn,
      speaker: names.replace(replaceContacts(turn.speaker, codeFor), standIn, { isLabel: true }),
      text: inText(turn.text),
      ...(turn.otherColumns && { otherColumns: inColumns(turn.otherColumns) }),
    })),
    replies: replies?.map((reply) => ({ ...reply, text: inText(reply.text) })),
    problem: problem && inText(problem),
    answer: answer && names.replace(answer, standIn),
    solution: solution && inText(solution),
    student: isName(student) ? codeFor("student", student) : student,
    tutor: tutor && inLabel(tutor),
    otherColumns: inColumns(otherColumns),
  };
}

const digest = (text: string): string => hash("sha256", fold(text));

/** The same for one person in every file and on every machine, so that runs can be pooled by student. */
function codeFor(kind: string, text: string): string {
  return `${kind}-${digest(text).slice(0, 12)}`;
}

/** A name always gets the same stand-in, unless somebody in the conversation or the roster has that one already. */
function standInChooser(names: Names): (name: string) => string {
  const chosen = new Map<string, string>();
  return (name) => {
    const known = chosen.get(name);
    if (known) return known;
    const first = Number.parseInt(digest(name).slice(0, 6), 16) % STAND_INS.length;
    const taken = new Set(chosen.values());
    const inTurn = [...STAND_INS.slice(first), ...STAND_INS.slice(0, first)];
    const free = inTurn.find((candidate) => !taken.has(candidate) && !names.has(candidate.toLowerCase()));
    const standIn = free ?? `${inTurn[0]}${inTurn[1 + (chosen.size % (inTurn.length - 1))]}`;
    chosen.set(name, standIn);
    return standIn;
  };
}
