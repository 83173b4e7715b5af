import { testOf } from "../analysis/groups.js";
import type { Question } from "../analysis/question.js";
import { type Need, needOfReading } from "../analysis/reading-order.js";
import type { Block } from "../definition/display.js";
import { conditionKeys, conditionOf, type Row } from "../definition/run.js";
import { escapeHtml } from "../figures/display-table.js";
import type { LeanRun } from "../store/lean-run.js";
import { groupBy } from "../support/collections.js";

/** How many episodes are shown, and how many of those without a click. */
const [SHOWN, UNFOLDED] = [10, 3];
/** Characters of one text. The viewer has the whole. */
const LONGEST_TEXT = 700;

export const READING_STYLE = `
article { display: grid; grid-template-columns: repeat(auto-fit, minmax(max(16rem, 40%), 1fr)); gap: 0 1.5rem; padding: .6rem 0; border-bottom: 1px solid #ddd; font-size: .88rem; line-height: 1.4; overflow-wrap: anywhere; break-inside: avoid; }
article h3 { grid-column: 1 / -1; font-size: 1em; margin: 0 0 .3rem; }
article p, article li { margin: 0 0 .25rem; white-space: pre-wrap; unicode-bidi: plaintext; }
article p { padding: .1rem .5rem; border-left: 3px solid #ddd; color: #444; }
article p:last-child { border-color: #1b1b1b; background: #f5f5f5; color: inherit; }
article ul { margin: 0; padding-left: 1rem; }
`;

type Flagged = Need & { rows: Row[] };

/** The episodes that most need reading, one from each independent unit. Nothing where no text can be shown. */
export function readingHtml(lean: LeanRun, { where = {} }: Question): string[] {
  const { run } = lean;
  const { manifest, benchmark } = run;
  const reading = benchmark?.display?.reading;
  if (!reading || manifest.withoutText) return [];
  const tests = Object.entries(where).map(([name, wanted]) => ({ name, passes: testOf(wanted) }));
  const rows = run.rows.filter((row) => tests.every(({ name, passes }) => passes(row[name])));
  const columns = conditionKeys(manifest);
  const nameOf = (row: Row): string =>
    [row.item, row.tutor, ...Object.values(conditionOf(row, columns)), row.repeat > 0 && `repeat ${row.repeat}`]
      .filter(Boolean)
      .join(" · ");
  const flagged = [...groupBy(rows, nameOf).values()]
    .map(
      (own): Flagged => ({
        rows: own,
        ...needOfReading(
          own.map((row) => lean.lazy(row)),
          manifest,
          { reading },
        ),
      }),
    )
    .filter(({ weight }) => weight > 0)
    .sort((left, right) => right.weight - left.weight);
  if (flagged.length === 0) return [];
  const units = [...groupBy(flagged, ({ rows: [row] }) => row?.cluster).values()];
  const articles = units.slice(0, SHOWN).map(([worst]) => {
    const row = worst?.rows[0] as Row;
    const blocks = reading.excerpt(lean.whole(row), run.items.find(({ id }) => id === row.item)?.item as never);
    return article(nameOf(row), blocks, worst as Flagged);
  });
  const more = articles.splice(UNFOLDED);
  const count = `Episodes with a concern: ${flagged.length.toLocaleString("en")}.`;
  const choice = `These are the gravest, one to a ${manifest.unit}, and are no fair sample. The viewer lists them all.`;
  return [
    "<h2>Read these first</h2>",
    `<p><small>${escapeHtml(`${count} ${choice}`)}</small></p>`,
    ...articles,
    ...(more.length > 0
      ? [`<details><summary>More to read (${more.length})</summary>${more.join("\n")}</details>`]
      : []),
  ];
}

function article(name: string, blocks: Block[], flagged: Flagged): string {
  const panel = flagged.rows.length;
  const concerns = flagged.concerns.map(({ fault, reason, judges }) => {
    const votes = judges.length > 0 && judges.length < panel ? ` (${judges.length} of ${panel} judges)` : "";
    return `<li><b>${escapeHtml(fault + votes)}.</b> ${shortened(reason ?? "")}</li>`;
  });
  const excerpt = blocks.flatMap(toParagraph).join("");
  return `<article><h3>${escapeHtml(name)}</h3><div>${excerpt}</div><ul>${concerns.join("")}</ul></article>`;
}

function toParagraph(block: Block): string[] {
  if (!("text" in block) || !block.text) return [];
  const label = "label" in block && block.label ? `<b>${escapeHtml(block.label)}:</b> ` : "";
  return [`<p>${label}${shortened(block.text)}</p>`];
}

/** A long text keeps both its ends, since a turn's point often comes last. */
function shortened(text: string): string {
  const half = LONGEST_TEXT / 2;
  return escapeHtml(
    text.length > LONGEST_TEXT ? `${text.slice(0, half)} […] ${text.slice(-half)}`.toWellFormed() : text,
  );
}
