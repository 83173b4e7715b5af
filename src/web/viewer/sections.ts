import { needOfReading } from "../../analysis/reading-order.js";
import type { Block, Section } from "../../definition/display.js";
import type { Fields, Row } from "../../definition/run.js";
import { distinct } from "../../figures/text.js";
import type { StoredCall } from "../../store/files.js";
import type { Catalog } from "./browser/catalog.js";
import { hasFailed, pendingOf, type Side } from "./episodes.js";
import { retrace } from "./retrace.js";

const LONGEST_FACT = 60;

/** What all of an item's episodes share. */
export function sharedSections(item: string, { display, items }: Side): Section[] {
  const stored = items.get(item);
  return withContent([...display.item(stored?.item), otherColumns(stored?.columns)]);
}

/** An episode in full, from its rows. */
export async function showEpisode(rows: Row[], side: Side): ReturnType<Catalog["shown"]> {
  const { run, display, items } = side;
  const byJudge = rows.map((row) =>
    withContent([...display.episode(row, items.get(row.item)?.item, run.manifest), allColumns(row)]),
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
    failures: distinct(failures),
    pending: pendingOf(rows),
    sections: [
      ...withContent([whyRead(rows, side), { title: "Replies up to the failure", blocks: replies }]),
      ...sections,
    ],
  };
}

function whyRead(rows: Row[], { run, display }: Side): Section {
  const { concerns } = needOfReading(rows, run.manifest, display);
  const reasons = concerns.map(({ fault, reason, judges }): Block => {
    const note = rows.length > 1 ? `${reason ?? ""} (${judges.join(", ")})` : reason;
    return { kind: "verdict", passed: false, answer: "concern", text: fault, note };
  });
  return { title: "Why to read this", blocks: reasons };
}

function showReply({ role, step, text, failure }: StoredCall): Block[] {
  if (role === "judge") return [];
  return [
    { kind: "text", label: failure ? `${step} (${failure.reason})` : step, text, style: failure ? "aside" : role },
  ];
}

/** What the user's file says of the item, with the long texts that its rows leave out. */
function otherColumns(columns: Fields = {}): Section {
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
