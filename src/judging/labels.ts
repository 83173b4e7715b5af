import { raterRemedy } from "../data/tables/columns.js";
import type { TableRow } from "../data/tables/table-row.js";
import type { Verdict } from "../definition/verdicts.js";
import { groupBy } from "../support/collections.js";
import { describePlace, InputError, type Place } from "../support/errors.js";
import { DATA_SET, type Entry, LabelBook, type LabelsByQuestion, NOBODY, raterKey, SETTLEMENT } from "./ballots.js";
import { allCases, type JudgedRun, questionKey, verdictKey } from "./cases.js";
import { type LabelOptions, readSources, type Sheet } from "./label-files.js";
import { identityOf, type Locate, locator } from "./locate-label.js";
import { readRating } from "./score-verdicts.js";

export type { Label, LabelSource } from "./label-files.js";

const ALIASES: Record<string, string[]> = {
  yes: ["y", "true", "1", "pass", "passed", "correct"],
  no: ["n", "false", "0", "fail", "failed", "incorrect"],
};

/**
 * The labels that came with the items, those in the run folder and those of `options`. Throws an `InputError`.
 * An episode that no label names gets none from the episodes that share its questions, since it was not sampled.
 */
export async function gatherLabels(run: JudgedRun, options: LabelOptions = {}): Promise<LabelsByQuestion> {
  const book = await readLabelBook(run, options);
  const ballots: LabelsByQuestion = new Map();
  for (const [question, entries] of book.questions) {
    const ballot = book.ballotOn(question);
    for (const { case: id, verdict: name, label, isPassedOver } of entries) {
      if (label !== null || isPassedOver) ballots.set(verdictKey({ id }, { name }), ballot);
    }
  }
  return ballots;
}

/** As `gatherLabels`, but with each rater's entry on each case. */
export async function readLabelBook(run: JudgedRun, options: LabelOptions = {}): Promise<LabelBook> {
  const book = new LabelBook();
  const cases = allCases(run);
  for (const found of cases) {
    for (const verdict of found.verdicts) {
      const { name, known: label } = verdict;
      if (label) book.record(questionKey(found, verdict), { case: found.id, verdict: name, rater: DATA_SET, label });
    }
  }
  const identity = identityOf(run);
  const locate = locator(cases, identity);
  const unnamed: Unnamed[] = [];
  for (const sheet of await readSources(run.folder, options, identity)) {
    merge(
      book,
      readSheet(sheet, (row) => locate(row, sheet.verdict), unnamed),
    );
  }
  // A file counts as one rater only if nothing in it could say otherwise.
  for (const [first, second] of groupBy(unnamed, ({ key }) => key).values()) {
    if (first && (second || [...book.ballotOn(first.question).keys()].filter(Boolean).length > 1)) {
      throw new InputError(
        `cannot tell whether this label and another are one rater's; ${first.remedy}`,
        first.row.place,
      );
    }
  }
  return book;
}

/** A label without a rater, in a file that may hold the work of several. */
type Unnamed = { key: string; question: string; row: TableRow; remedy: string };

function readSheet({ name, rows, isLog, savedAt, scale }: Sheet, locate: Locate, unnamed: Unnamed[]): LabelBook {
  const book = new LabelBook();
  const earlier = new Map<string, { row: TableRow; label: string }>();
  const namesSome = !isLog && rows.some(({ cells }) => cells.rater);
  const writerOf = ({ cells }: TableRow): string => (isLog ? raterKey(cells.rater ?? "") : "");
  const lastFilled = new Map(rows.flatMap((row, index) => (row.cells.label ? [[writerOf(row), index]] : [])));
  for (const [index, row] of rows.entries()) {
    const { cells, place } = row;
    const isBeforeLast = index < (lastFilled.get(writerOf(row)) ?? 0);
    const located = isLog || cells.label ? locate(row) : isBeforeLast && locateBlank(row, locate);
    if (!located) continue;
    const [found, verdict, ...alike] = located;
    const [key, question] = [verdictKey(found, verdict), questionKey(found, verdict)];
    const { label, given } = answerIn(row, verdict, scale);
    const settles = row.choice("settles", ALIASES) === "yes";
    const rater = label === null && !isLog ? NOBODY : settles ? SETTLEMENT : raterKey(cells.rater ?? "") || name;
    const at = Date.parse(cells.labelledAt ?? "");
    const origin = { place, earliest: at || 0, latest: at || savedAt };
    const isPassedOver = label === null && isBeforeLast && !settles;
    const entry = {
      case: found.id,
      verdict: verdict.name,
      rater,
      name: cells.rater,
      label,
      given,
      isPassedOver,
      origin,
    };
    for (const named of [{}, ...alike]) book.record(question, { ...entry, ...named });
    if (label === null) continue;
    const first = earlier.get(`${key} ${rater}`);
    if (first && first.label !== label && !isLog) throw contradiction(label, place, first.label, first.row.place);
    const remedy = !cells.rater && !settles && (namesSome ? 'fill in "rater"' : raterRemedy(row.unread, "rater"));
    if (remedy) unnamed.push({ key, question, row, remedy });
    earlier.set(`${key} ${rater}`, { row, label });
  }
  if (isLog || earlier.size > 0) return book;
  throw new InputError(`the column "${rows[0]?.headingOf("label") ?? "label"}" is empty; fill it in`, { path: name });
}

function answerIn(row: TableRow, verdict: Verdict, scale: Sheet["scale"]): Pick<Entry, "label" | "given"> {
  const { name, range, choices } = verdict;
  if (range) return readRating(row, { name, range }, scale) ?? { label: null };
  if (scale) throw new InputError(`\`scale\` is for scores, and ${name} is one of ${choices.join(", ")}`, row.place);
  return { label: row.choice("label", Object.fromEntries(choices.map((word) => [word, ALIASES[word] ?? []]))) };
}

/** A row without a label may be a note, which names no question. */
function locateBlank(row: TableRow, locate: Locate): ReturnType<Locate> | undefined {
  try {
    return locate(row);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function contradiction(label: string, place: Place | undefined, other: string | null, otherPlace: Place): InputError {
  const clash = `"${label}" contradicts "${other}" (${describePlace(otherPlace)})`;
  return new InputError(`${clash}; remove one, or give each its "rater"`, place);
}

/** Where two sources hold different answers by one rater, the one that is known to be newer stands. */
function merge(book: LabelBook, added: LabelBook): void {
  const isNewer = ({ origin: one }: Entry, { origin: other }: Entry): boolean =>
    Boolean(one && other && one.earliest > other.latest);
  for (const [question, entries] of added.questions) {
    const standing = entries.map((entry) => {
      const [held, given] = [book.answerOf(question, entry.rater), added.answerOf(question, entry.rater) ?? entry];
      if (!held?.origin || held.label === given.label || isNewer(given, held)) return entry;
      if (isNewer(held, given)) return { ...held, case: entry.case, verdict: entry.verdict };
      if (given.label === null) return entry;
      throw contradiction(given.label, given.origin?.place, held.label, held.origin.place);
    });
    for (const entry of standing) book.record(question, entry);
  }
}
