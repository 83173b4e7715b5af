import { basename } from "node:path";
import { mergeColumns, type OtherColumns, withOtherColumns } from "../../data/tables/other-columns.js";
import { OWN_COLUMNS } from "../../definition/metric.js";
import type { ImportedBatch, Importer } from "../../definition/resources.js";
import { renameColumns } from "../../store/item-columns.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { countWords } from "../../support/words.js";
import { readRubricTasks, USE_CASES } from "./items.js";
import { scoreColumns } from "./metrics.js";
import { type ReadTag, tagReader } from "./tasks/rubric.js";
import type { Criterion, RubricTask } from "./tasks/task.js";
import { toVerdicts } from "./tasks/task.js";
import { cellOf, type JudgedReply, readVerdicts } from "./tasks/verdict-rows.js";

const TAKEN = [
  ...OWN_COLUMNS,
  ...Object.keys(scoreColumns([])),
  "simulated",
  "unseenImage",
  "replyWords",
  "standard",
  "verdicts",
];

/** Verdicts that a judge gave elsewhere, criterion by criterion. The scores are computed here. */
export const CRITERION_VERDICTS: Importer<RubricTask> = {
  reads: 'verdicts on rubrics, as a table or as JSON Lines with a list of "criteria"',
  read: importVerdicts,
};

async function importVerdicts(path: string, data: string | undefined): Promise<ImportedBatch<RubricTask>[]> {
  const readTag = tagReader();
  const replies = await readVerdicts(path, readTag);
  if (replies.length === 0) return [];
  const known = new Map((data === undefined ? [] : await readRubricTasks(data)).map((task) => [task.id, task]));
  const byTask = groupBy(replies, ({ item }) => item);
  if (data !== undefined && !replies.some(({ item }) => known.has(item))) {
    throw new InputError(`${data} has none of these tasks, such as ${replies[0]?.item}; give those that were judged`, {
      path,
    });
  }
  const names = [...new Set(replies.flatMap(({ rows }) => rows.flatMap(({ others }) => Object.keys(others ?? {}))))];
  const ofTasks = names.filter((name) => [...byTask.values()].every((own) => hasOneValue(own, name)));
  const ofReplies = names.filter((name) => !ofTasks.includes(name));
  const items: RubricTask[] = [];
  const results = [...byTask].flatMap(([id, own]) => {
    const task = known.get(id) ?? standIn(id, own, readTag);
    items.push({ ...task, ...withOtherColumns({ ...pick(own, ofTasks), ...task.otherColumns }) });
    // A stand-in has no image to tell its modality by.
    const facts = known.has(id) ? {} : { modality: modalityOf(own) };
    return own.map((reply) => resultOf(reply, task, { ...renameColumns(pick([reply], ofReplies), TAKEN), ...facts }));
  });
  const tutors = replies.map(({ tutor, model }) => [tutor, { model }]);
  const judges = replies.flatMap(({ judge }) => (judge === null ? [] : [[judge, { model: judge }]]));
  return [
    {
      path,
      manifest: {
        data: [basename(data ?? path)],
        settings: {},
        models: { tutor: Object.fromEntries(tutors), student: {}, judge: Object.fromEntries(judges) },
        imported: { from: "a file of verdicts", source: "measured" },
      },
      items,
      standIns: data === undefined,
      panel: true,
      results,
    },
  ];
}

/** Whether the rows of these replies agree in one of the user's other columns, where they fill it. */
function hasOneValue(replies: JudgedReply[], name: string): boolean {
  const values = replies.flatMap(({ rows }) => rows.map(({ others }) => JSON.stringify(others?.[name] ?? null)));
  return new Set(values.filter((text) => text !== "null")).size <= 1;
}

function pick(replies: JudgedReply[], names: string[]): OtherColumns {
  const columns = mergeColumns(replies.flatMap(({ rows }) => rows.map(({ others }) => others)));
  return Object.fromEntries(names.map((name) => [name, columns[name] ?? null]));
}

/** A task as far as its verdicts show it. Where they quote their criteria, its rubric is all that any of them quotes. */
function standIn(id: string, replies: JudgedReply[], readTag: ReadTag): RubricTask {
  const rows = replies.flatMap(({ rows }) => rows);
  const quoted = groupBy(
    replies.flatMap(({ criteria }) => criteria),
    ({ text }) => text,
  );
  const criteria = replies.every(({ isQuoted }) => isQuoted)
    ? [...quoted.values()].map(([first], index) => ({ ...(first as Criterion), position: index + 1 }))
    : (replies[0] as JudgedReply).criteria;
  return {
    id,
    problem: cellOf(rows, "problem id") ?? id,
    useCase: cellOf(rows, "use case", (row) => row.choice("use case", USE_CASES)) as RubricTask["useCase"],
    subject: cellOf(rows, "subject", ({ cells }) => readTag("subject", cells.subject)),
    bloom: cellOf(rows, "bloom", ({ cells }) => readTag("bloom", cells.bloom)),
    prompt: "",
    image: null,
    explanation: "",
    followUp: "",
    criteria,
  };
}

function modalityOf(replies: JudgedReply[]): string | null {
  return cellOf(
    replies.flatMap(({ rows }) => rows),
    "has image",
    (row) => {
      const hasImage = row.yesNo("has image");
      if (hasImage !== null) return hasImage ? "multimodal" : "text";
      return (
        row.choice("modality", { text: [], multimodal: ["image"] }) ??
        /(text|multimodal)$/.exec(row.cells["use case"].toLowerCase())?.[1] ??
        null
      );
    },
  );
}

function resultOf(judged: JudgedReply, task: RubricTask, facts: object): ImportedBatch["results"][number] {
  const { item, tutor, judge, repeat, rows, place } = judged;
  const verdicts = toVerdicts(task, matchCriteria(judged, task));
  const open = verdicts.filter(({ passed }) => passed === null).map(({ position }) => position);
  const missing =
    open.length > 0
      ? { reason: "not_judged", step: "rubric", detail: `no verdict on criterion ${open.join(", ")}` }
      : null;
  const reply = cellOf(rows, "reply") ?? undefined;
  const fields = {
    ...facts,
    reply,
    replyWords: reply === undefined ? undefined : countWords(reply),
    ...scoreColumns(verdicts),
    verdicts,
  };
  return { result: { item, tutor, judge, condition: {}, repeat, scorers: [], missing, fields }, place };
}

/** The reply's verdict on each of the task's criteria: by its text if that is quoted, and otherwise by its order. */
function matchCriteria(
  { criteria, isQuoted, place }: JudgedReply,
  task: RubricTask,
): (JudgedReply["criteria"][number] | undefined)[] {
  const byText = new Map(criteria.map((criterion) => [criterion.text, criterion]));
  const matched = task.criteria.map(({ text }, index) => (isQuoted ? byText.get(text) : criteria[index]));
  const stray = criteria.find(
    (criterion) => task.criteria[matched.indexOf(criterion)]?.severity !== criterion.severity,
  );
  if (!stray && (isQuoted || criteria.length === task.criteria.length)) return matched;
  const fault = stray
    ? `criterion ${stray.position} is not in its rubric with that severity`
    : `${criteria.length} of its ${task.criteria.length} criteria are here`;
  throw new InputError(`task ${task.id}: ${fault}. Every reply to a task needs the same rubric`, place);
}
