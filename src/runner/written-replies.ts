import { parse } from "node:path";
import { foldId } from "../data/tables/columns.js";
import { readTable } from "../data/tables/read-table.js";
import { Missing } from "../definition/ask.js";
import type { Benchmark } from "../definition/benchmark.js";
import type { Manifest, Plan, StoredItem } from "../definition/run.js";
import { separateReasoning } from "../models/reasoning.js";
import { withCommas } from "../models/spec.js";
import { whyUnreadable, withJsonAlone } from "../models/structured-reply.js";
import { readItems } from "../store/items.js";
import { incompatibleRun } from "../store/manifest.js";
import { groupBy } from "../support/collections.js";
import { describePlace, InputError } from "../support/errors.js";
import type { ReplySource } from "./ask.js";

/** The recorded model of a tutor whose replies came from a table. */
export const WRITTEN = "replies";

/** One tutor's replies by item id, with "" for an empty cell. */
export type WrittenReplies = { label: string; path: string; texts: Map<string, string> };

const TABLE = /^(?![\w-]{2,}:)(.*\.(?:jsonl?|ndjson|csv|tsv|xls[xm]?|ods|parquet))\s*(?:,\s*label\s*=(.+))?$/i;
const IDS_NAMED = 5;
const COLUMNS = {
  item: { aliases: ["item id", "task id", "id", "task"], anyHeading: true },
  reply: { aliases: ["response", "tutor reply", "tutor response", "output", "completion"], keepSpaces: true },
  tutor: { aliases: ["run", "model"], optional: true, anyHeading: true },
};

/**
 * The tutors in a table such as "replies.csv,label=ours", or undefined for any other kind of tutor. Throws an
 * `InputError` for a bad table, or if one reply cannot play the benchmark.
 */
export async function readWrittenReplies(spec: string, benchmark: Benchmark): Promise<WrittenReplies[] | undefined> {
  const [, path, given] = TABLE.exec(withCommas(spec.trim())) ?? [];
  if (path === undefined) return undefined;
  if (benchmark.noWrittenReplies) {
    throw new InputError(`${benchmark.name} cannot judge a table of replies: ${benchmark.noWrittenReplies}`, { path });
  }
  const { rows } = /\.parquet$/i.test(path)
    ? await (await import("../data/parquet/parquet.js")).readParquet(path, COLUMNS)
    : { rows: await readTable(path, { columns: COLUMNS }) };
  const label = given?.trim();
  const namesTutors = rows.some(({ cells }) => cells.tutor !== "");
  if (rows.every(({ cells }) => cells.reply.trim() === "")) {
    throw new InputError('the column "reply" is empty; fill it in', { path });
  }
  // "Ours" and "ours." are one tutor, under the first spelling.
  const byTutor = groupBy(rows, (row) => (namesTutors ? foldId(row.filled("tutor")).replace(/\.$/, "") : ""));
  return Array.from(byTutor.values(), (own) => {
    const tutor = own[0]?.cells.tutor || parse(path).name;
    const repeated = [...groupBy(own, (row) => row.filled("item"))].filter(([, { length }]) => length > 1);
    const [first, second] = repeated[0]?.[1] ?? [];
    if (first && second) {
      const ids = counted(repeated.map(([id]) => id));
      const remedy = `The first is also at ${describePlace(first.place)}. Keep one, or tell them apart in a column "tutor"`;
      throw new InputError(`ids with several replies from ${tutor}: ${ids}. ${remedy}`, second.place);
    }
    return {
      label: label === undefined ? tutor : byTutor.size > 1 ? `${tutor} (${label})` : label,
      path,
      texts: new Map(own.map(({ cells }) => [cells.item, cells.reply.replaceAll("\r\n", "\n").trim()])),
    };
  });
}

/** Such as `7 ("a", "b", "c", "d", "e", ...)`. */
function counted(ids: readonly string[]): string {
  const named = ids.slice(0, IDS_NAMED).map((id) => JSON.stringify(id));
  return `${ids.length} (${named.join(", ")}${ids.length > IDS_NAMED ? ", ..." : ""})`;
}

type Matching = {
  out: string;
  held: Manifest | undefined;
  plan: Plan;
  /** The ids of all the items that were read, whether or not they are to be played. */
  atHand: ReadonlySet<string>;
  onNotice?: (message: string) => void;
};

/**
 * The items, with these tutors' replies and those that the run has already. Tells of ids that match nothing. Throws an
 * `InputError` if none matches, or if a reply differs from the one that the run holds.
 */
export async function withReplies(
  items: StoredItem[],
  tutors: readonly WrittenReplies[],
  matching: Matching,
): Promise<StoredItem[]> {
  const { out, held, atHand } = matching;
  const holdsReplies = Object.values(held?.models.tutor ?? {}).some(({ model }) => model === WRITTEN);
  if (!holdsReplies && tutors.length === 0) return items;
  const stored = holdsReplies ? await readItems(out) : new Map<string, StoredItem>();
  for (const tutor of tutors) {
    const { label, path, texts } = tutor;
    const edited = [...stored.values()].flatMap(({ id, replies }) => {
      const earlier = replyOf(label, replies);
      return earlier !== undefined && earlier !== texts.get(id) && (texts.has(id) || atHand.has(id)) ? id : [];
    });
    if (edited.length > 0) {
      const change = `${path}: replies of ${label} that have changed or gone: ${counted(edited)}`;
      throw incompatibleRun(change, ", or add the table with ,label=NAME");
    }
    checkIds(tutor, matching);
  }
  return items.map((item) => {
    const given = tutors.flatMap(({ label, texts }) => (texts.get(item.id) ? [[label, texts.get(item.id)]] : []));
    const replies = { ...stored.get(item.id)?.replies, ...Object.fromEntries(given) };
    return Object.keys(replies).length > 0 ? { ...item, replies } : item;
  });
}

function checkIds({ label, path, texts }: WrittenReplies, { plan, atHand, onNotice = console.warn }: Matching): void {
  if (plan.conditions.length > 1 || plan.conditions.some((condition) => "prompt" in condition)) {
    const remedy = "Judge them in a run with one condition and no `tutorPrompt`, and compare the two runs";
    throw new InputError(`these replies are already written, and cannot follow a prompt or a condition. ${remedy}`, {
      path,
    });
  }
  const unknown = [...texts.keys()].filter((id) => !atHand.has(id));
  if (unknown.length === texts.size) {
    const remedy = `The items are ${counted([...atHand])}; give the file that the replies are for as \`data\``;
    throw new InputError(`no id of ${label}'s replies is an item's: ${counted(unknown)}. ${remedy}`, { path });
  }
  const absent = plan.items.filter((id) => !texts.get(id));
  if (unknown.length > 0) onNotice(`${path}: replies of ${label} to unknown items are left out: ${counted(unknown)}.`);
  if (absent.length > 0) onNotice(`${path}: items with no reply from ${label} count as missing: ${counted(absent)}.`);
}

const replyOf = (tutor: string, replies: StoredItem["replies"] = {}): string | undefined =>
  Object.hasOwn(replies, tutor) ? replies[tutor] : undefined;

/** A source for one episode, in which the item's stored reply answers the tutor's one request. */
export function answeredFrom({ replies }: StoredItem, tutor: string, others: ReplySource): ReplySource {
  let asked: string | undefined;
  return {
    find: (key) => others.find(key),
    groups: others.groups,
    async call(call): Promise<string> {
      const { role, key, step, schema } = call;
      if (role !== "tutor") return others.call(call);
      asked ??= key;
      if (asked !== key) {
        throw new InputError(`step "${step}" asks the tutor again, and a table has one reply to an item; name a model`);
      }
      const { text: written } = separateReasoning({ text: replyOf(tutor, replies) ?? "" });
      if (written.trim() === "") throw new Missing("no_reply", step, "the table has no reply to this item");
      const { text } = schema ? withJsonAlone(written) : { text: written };
      const fault = schema && whyUnreadable(text, schema);
      if (fault) throw new Missing("unreadable", step, fault);
      return text;
    },
  };
}
