import type { Block, Section } from "../../definition/display.js";
import type { Row } from "../../definition/run.js";
import { distinct } from "../../figures/text.js";
import type { StoredCall } from "../../store/files.js";
import { refuse } from "../guards.js";
import type { Mean } from "./figures.js";
import { type Query, scoreNameOf, selectEpisodes } from "./listing.js";
import type { EpisodePage, ShownEpisode } from "./replies.js";
import { retrace } from "./retrace.js";
import {
  describeScore,
  type Episode,
  episodesOf,
  hasFailed,
  linkTo,
  nameOf,
  pendingOf,
  type Snapshot,
} from "./snapshot.js";

const LONGEST_FACT = 60;

/** One episode in full, and beside it the item's episode that `beside` names, if the item has it. */
export async function episodePage(snapshot: Snapshot, query: Query): Promise<EpisodePage> {
  const { header, display } = snapshot;
  const { item = "", episode = "", beside = "" } = query;
  const isOfItem = ({ rows }: Episode): boolean => rows[0]?.item === item;
  const ofItem = new Map(snapshot.episodes.filter(isOfItem).map((one) => [linkTo(one).episode, one]));
  const opened = ofItem.get(episode) ?? refuse(404, "This run has no such episode. The link may be to another run.");
  const other = beside === episode ? undefined : ofItem.get(beside);
  const { mean, matching } = selectEpisodes(snapshot, query);
  const scored = (one: Episode): Episode =>
    mean ? { ...one, observation: observationOf(one, mean, snapshot.figures.of(query.breakdown).means) } : one;
  // A comparison moves on to the same pair in the next item.
  const name = nameOf(opened);
  const path = other ? matching.filter((one) => nameOf(one) === name) : matching;
  const position = path.findIndex((one) => isOfItem(one) && linkTo(one).episode === episode);
  const [previous, next] = position < 0 ? [] : [path[position - 1], path[position + 1]];
  return {
    ...header,
    scoreName: scoreNameOf(snapshot, mean),
    item,
    episodes: await Promise.all([opened, ...(other ? [other] : [])].map((one) => show(scored(one), snapshot))),
    shared: withContent([...display.item(snapshot.items.get(item)), otherColumns(snapshot, item)]),
    others: [...ofItem].flatMap(([id, one]) => (id === episode ? [] : { episode: id, name: nameOf(one) })),
    previous: previous && linkTo(previous),
    next: next && linkTo(next),
  };
}

/** An episode's part in the selected estimate, or in the like estimate of its own tutor and condition. */
function observationOf({ rows }: Episode, selected: Mean, means: Mean[]): Episode["observation"] {
  const isOwn = (others: Row[]): boolean => rows.includes(others[0] as Row);
  const like = means.find(
    ({ metric, cell }) =>
      metric === selected.metric &&
      cell.about.group.judge === selected.cell.about.group.judge &&
      cell.episodes.some(isOwn),
  );
  return like && episodesOf(like.cell, like.metric).find((one) => isOwn(one.rows))?.observation;
}

async function show(episode: Episode, { run, display, items }: Snapshot): Promise<ShownEpisode> {
  const { rows } = episode;
  const byJudge = rows.map((row) =>
    withContent([...display.episode(row, items.get(row.item), run.manifest), allColumns(row)]),
  );
  // What every judge's row shows alike, such as the replay, stands once. The rest carries its judge's name.
  const texts = byJudge.map((sections) => new Set(sections.map((section) => JSON.stringify(section))));
  const sections = byJudge.flatMap((own, index) =>
    own.flatMap((section) => {
      if (texts.every((known) => known.has(JSON.stringify(section)))) return index === 0 ? section : [];
      return { ...section, title: `${section.title} (judge: ${rows[index]?.judge})` };
    }),
  );
  const failed = await Promise.all(rows.filter(hasFailed).map(async (row) => ({ row, ...(await retrace(run, row)) })));
  const failures = failed.flatMap(({ row: { missing, missingDetail }, calls }) => [
    `Missing: ${missing}${missingDetail ? `, at ${missingDetail}` : ""}`,
    ...calls.flatMap(({ step, failure }) =>
      failure && !missingDetail?.startsWith(`${step}: `)
        ? `Missing: ${failure.reason}, at ${step}: ${failure.detail}`
        : [],
    ),
  ]);
  const replies = (failed.find(({ brokeOff }) => brokeOff)?.calls ?? []).flatMap(showReply);
  return {
    name: nameOf(episode),
    score: describeScore(episode),
    failures: distinct(failures),
    pending: pendingOf(episode),
    sections: [...withContent([{ title: "Replies up to the failure", blocks: replies }]), ...sections],
  };
}

function showReply({ role, step, text, failure }: StoredCall): Block[] {
  if (role === "judge") return [];
  return [
    { kind: "text", label: failure ? `${step} (${failure.reason})` : step, text, style: failure ? "aside" : role },
  ];
}

/** What the user's file says of the item, with the long texts that its rows leave out. */
function otherColumns({ run }: Snapshot, item: string): Section {
  const { columns = {} } = run.items.find(({ id }) => id === item) ?? {};
  const texts = Object.entries(columns).flatMap(([label, value]) =>
    value === null ? [] : { label, text: typeof value === "string" ? value : JSON.stringify(value) },
  );
  const short = texts.filter(({ text }) => text.length <= LONGEST_FACT);
  const blocks: Block[] = [
    { kind: "facts", facts: Object.fromEntries(short.map(({ label, text }) => [label, text])) },
    ...texts.filter((one) => !short.includes(one)).map((one): Block => ({ kind: "text", ...one })),
  ];
  return { title: "Your columns", blocks };
}

function allColumns(row: Row): Section {
  const text = JSON.stringify(row, null, 2);
  return { title: "All columns", folded: true, blocks: [{ kind: "text", style: "code", text }] };
}

function withContent(sections: Section[]): Section[] {
  return sections
    .map((section) => ({ ...section, blocks: section.blocks.flatMap(contentOf) }))
    .filter(({ blocks }) => blocks.length > 0);
}

function contentOf(block: Block): Block[] {
  if (block.kind === "text") return block.text ? [block] : [];
  if (block.kind !== "facts") return [block];
  const facts = Object.entries(block.facts).filter(([, value]) => value !== null && value !== undefined);
  return facts.length > 0 ? [{ ...block, facts: Object.fromEntries(facts) }] : [];
}
