import { basename } from "node:path";
import { Hono } from "hono";
import { z } from "zod";
import { type BenchmarkOption, resolveRun } from "../../api/open-run.js";
import { DATA_SET, type LabelBook, raterKey, SETTLEMENT, spellingOf } from "../../judging/ballots.js";
import { allCases, type JudgedRun, questionKey, verdictKey } from "../../judging/cases.js";
import { openSample, type SampleOptions } from "../../judging/check-judges.js";
import type { LabelTask } from "../../judging/label-sample.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { hashOf } from "../../support/hash.js";
import { type OneOrMore, validate } from "../../support/validate.js";
import { refuse } from "../guards.js";
import { type ListenOptions, type RunningServer, readJson, type Site, sendImage, serve } from "../server.js";
import { type Line, openLabelLog } from "./label-log.js";
import type { Question, Raters, Sheet } from "./replies.js";
import { keepTeam, raterName, readTeam, shareOf } from "./team.js";

/** Options of `serveLabelling`. `size`, `seed`, `rater`, `overlap` and `port` default to those of the last start. */
export type LabellingOptions = ListenOptions &
  BenchmarkOption &
  SampleOptions & {
    /** The people among whom the sample is shared. Default: anyone who gives a name labels all of it. */
    rater?: OneOrMore<string>;
    /** The fraction of the episodes that all of those people label. Default 0.25. */
    overlap?: number;
  };

const viewSchema = z.object({ rater: raterName, view: z.enum(["own", "disagreements"]).default("own") });
const sheetSchema = viewSchema.extend({
  position: z.coerce.number().int().positive().optional(),
  question: z.string().optional(),
});
const answerSchema = viewSchema.extend({ question: z.string(), label: z.string().nullable() });

/** `key` is its `questionKey`. The page gets only `id`, since a verdict's own name can tell the condition. */
type Task = LabelTask & { key: string; id: string; episode: string };

export async function startLabelling(folder: string, options: LabellingOptions): Promise<RunningServer> {
  const team = await readTeam(folder, options);
  const { rater: raters, overlap, size, seed } = team;
  const sample = await openSample(await resolveRun(folder, options.benchmark), { ...options, size, seed });
  const log = await openLabelLog(sample.run);
  const tasks = identify(sample.run, sample.tasks);
  // A score needs every label of an episode, so episodes are shared out whole.
  const episodes = [...groupBy(tasks, ({ episode }) => episode).values()];
  const images = new Set(tasks.flatMap((task) => task.images.map((path) => basename(path))));

  function shareFor(book: LabelBook, rater: string): Task[] {
    if (raters.length === 0) {
      const alike = namesIn(book).filter((name) => raterKey(name) === raterKey(rater));
      if (alike.length === 0 || alike.map(spellingOf).includes(spellingOf(rater))) return tasks;
      refuse(409, `"${alike[0]}" has begun. If that is you, use that spelling. If not, add your surname.`);
    }
    const seat = raters.map(raterKey).indexOf(raterKey(rater));
    if (seat < 0) refuse(403, `"${rater}" is not among the raters: ${raters.join(", ")}.`);
    const share = shareOf(episodes, { seat, raters: raters.length, overlap }).flat();
    return share.length > 0 ? share : refuse(404, "The sample is too small to leave you a share of it.");
  }

  /** What a view asks, each question once. Nobody sees others' answers to a question that they have yet to answer. */
  function askedOf(book: LabelBook, { rater, view }: z.infer<typeof viewSchema>): Task[] {
    const own = firstOfEach(shareFor(book, rater));
    if (view === "own") return own;
    const open = new Set(own.flatMap(({ key }) => (book.answerOf(key, raterKey(rater)) ? [] : key)));
    const isDisputed = (key: string): boolean => new Set(votesOn(book, key).map(({ label }) => label)).size > 1;
    return firstOfEach(tasks).filter(
      ({ key }) => !open.has(key) && (isDisputed(key) || book.answerOf(key, SETTLEMENT)),
    );
  }

  function sheetFor(book: LabelBook, wanted: z.infer<typeof sheetSchema>): Sheet | null {
    const isOwn = wanted.view === "own";
    const writer = isOwn ? raterKey(wanted.rater) : SETTLEMENT;
    const labelOf = ({ key }: Task): string | null => book.answerOf(key, writer)?.label ?? null;
    const sheets = [...groupBy(askedOf(book, wanted), (task) => task.case).values()];
    const isDone = sheets.map((sheet) => sheet.every((task) => labelOf(task) !== null));
    const [total, firstOpen] = [sheets.length, isDone.indexOf(false) + 1 || null];
    if (total === 0) return null;
    const holding = sheets.findIndex((sheet) => sheet.some(({ id }) => id === wanted.question)) + 1;
    const position = holding || (wanted.position ?? firstOpen ?? total);
    const sheet = sheets[position - 1] ?? refuse(404, `You have only ${total} to label.`);
    const { material, images } = sheet[0] as Task;
    const questions = sheet.map((task): Question => {
      const { id, key, question, choices } = task;
      return { id, question, choices, label: labelOf(task), ...(!isOwn && { votes: votesOn(book, key) }) };
    });
    const done = isDone.filter(Boolean).length;
    return { total, done, firstOpen, position, material, images: images.map((path) => basename(path)), questions };
  }

  function save(book: LabelBook, answer: z.infer<typeof answerSchema>): Sheet | null {
    const { rater, view, question, label } = answer;
    const task = askedOf(book, answer).find(({ id }) => id === question);
    if (!task) refuse(404, "This question is not in your sample. Reload the page.");
    if (label !== null && !task.choices.includes(label)) refuse(400, `Choose one of: ${task.choices.join(", ")}.`);
    const settles = view === "disagreements";
    const [share, writer] = settles ? [[task], SETTLEMENT] : [shareFor(book, rater), raterKey(rater)];
    log.write(book, linesFor(book, share, writer, { ...task, label }), { rater, settles });
    return sheetFor(book, answer);
  }

  const routes = new Hono()
    .get("/api/raters", async (context) => context.json<Raters>({ raters, begun: namesIn(await log.read()) }))
    .get("/api/sheet", async (context) => {
      return context.json(sheetFor(await log.read(), validate(context.req.query(), sheetSchema)));
    })
    .post("/api/label", async (context) => {
      const answer = await readJson(context, answerSchema);
      return context.json(save(await log.read(), answer));
    })
    .get("/images/:file", (context) => {
      const file = context.req.param("file");
      return images.has(file) ? sendImage(context, [folder], file) : refuse(404, "The sample has no such image.");
    });
  const site: Site = { name: "label", title: "Labelling", routes };
  const server = await serve(site, { ...options, port: team.port }).catch((error) => {
    // Another program may have taken the last start's port.
    if (error instanceof InputError && options.port === undefined) return serve(site, options);
    throw error;
  });
  await keepTeam(folder, { ...team, port: Number(new URL(server.url).port || 80) }).catch(async (error) => {
    await server.close();
    throw error;
  });
  return server;
}

function identify(run: JudgedRun, drawn: LabelTask[]): Task[] {
  const cases = groupBy(allCases(run), ({ id }) => id);
  return drawn.flatMap((task) => {
    const found = cases.get(task.case)?.find(({ verdicts }) => verdicts.some(({ name }) => name === task.verdict));
    const verdict = found?.verdicts.find(({ name }) => name === task.verdict);
    if (!found || !verdict) return [];
    const key = questionKey(found, verdict);
    return { ...task, key, id: hashOf(key).slice(0, 16), episode: found.episode };
  });
}

const firstOfEach = (tasks: Task[]): Task[] =>
  Array.from(groupBy(tasks, ({ key }) => key).values(), ([first]) => first as Task);

function namesIn({ questions }: LabelBook): string[] {
  return [...new Set([...questions.values()].flat().flatMap(({ name }) => name || []))];
}

function votesOn(book: LabelBook, key: string): NonNullable<Question["votes"]> {
  return [...book.ballotOn(key)].flatMap(([rater, label]) =>
    rater === DATA_SET ? [] : { rater: book.answerOf(key, rater)?.name || "unnamed", label },
  );
}

/**
 * What an answer adds to the log: a line for every case that the rater has reached, with a null label if it was passed
 * over. A later case that shares the question waits its turn, or common answers would crowd an unfinished sample.
 */
function linesFor(book: LabelBook, share: Task[], rater: string, answer: Line): Line[] {
  const labelOf = (key: string): string | null =>
    key === answer.key ? answer.label : (book.answerOf(key, rater)?.label ?? null);
  const entriesOn = (key: string): Line[] =>
    book.entriesOn(key).flatMap((entry) => (entry.rater === rater ? { ...entry, key } : []));
  const last = share.findIndex(({ key }) => key === answer.key);
  const asked = new Set(share.slice(0, last + 1).map(({ key }) => key));
  const next = share.findIndex(({ key }) => !asked.has(key) && labelOf(key) === null);
  const reached = answer.label === null ? [] : share.slice(0, next < 0 ? undefined : next);
  const cases = new Map(
    [...reached, ...entriesOn(answer.key)].map((line) => [verdictKey({ id: line.case }, { name: line.verdict }), line]),
  );
  return [...cases.values()]
    .map(({ key, case: id, verdict }) => ({ key, case: id, verdict, label: labelOf(key) }))
    .filter((line) => entriesOn(line.key).find((entry) => entry.case === line.case)?.label !== line.label);
}
