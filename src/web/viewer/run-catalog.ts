import { needOfReading } from "../../analysis/reading-order.js";
import type { RunSource } from "../../definition/benchmark.js";
import { declaredMetrics } from "../../definition/benchmark.js";
import type { Display } from "../../definition/display.js";
import { conditionKeys, type Row } from "../../definition/run.js";
import { capitalize, distinct } from "../../figures/text.js";
import { intern } from "../../stats/columns.js";
import { LeanRun } from "../../store/lean-run.js";
import { readManifest } from "../../store/manifest.js";
import { columnsRead } from "../../store/read-run.js";
import { groupBy, memo } from "../../support/collections.js";
import { compareText } from "../../support/hash.js";
import { type Catalog, type CodedFacet, compareLabels, type Matcher, mentions } from "./browser/catalog.js";
import { Episodes, hasFailed, pendingOf, type Side } from "./episodes.js";
import { Figures } from "./figures.js";
import { sharedSections, showEpisode } from "./sections.js";

export type Viewed = { sources: RunSource[]; display: Display | undefined };

const LONGEST_MENU = 200;
const PREVIEW_LENGTH = 160;
/** The rows that are looked at to find the columns of numbers. */
const SAMPLED_ROWS = 2000;
/** The label of a row that has no value in a column. */
const NO_LABEL = "(absent)";

/** One reading of one or two runs. With `firstRows`, it has only their first episodes, which give no estimates. */
export async function readCatalog(
  { sources, display }: Viewed,
  { version, firstRows }: { version: string; firstRows?: number },
): Promise<Catalog> {
  const read = async ({ folder, benchmark }: RunSource): Promise<LeanRun> => {
    const metrics = declaredMetrics({ benchmark, manifest: await readManifest(folder) });
    const columns = [...columnsRead(metrics), ...Object.keys(display?.labels ?? {})];
    return LeanRun.read({ folder, benchmark }, { columns, firstRows });
  };
  const leans = await Promise.all(sources.map(read));
  const episodes = new Episodes(leans, display);
  const isPart = firstRows !== undefined;
  const { sides, rows, starts } = episodes;
  const all = Int32Array.from({ length: episodes.count }, (_, at) => at);
  const ownColumns = distinct(sides.flatMap(({ run }) => run.otherColumns ?? []));
  const facets = facetsOf(episodes, ownColumns);
  const figures = new Figures(episodes, ownColumns);
  const partners = sides.length > 1 ? episodes.partners() : undefined;
  // A pair is listed once, as the second run's episode.
  const listed = partners ? all.filter((at) => (partners[at] as number) < at) : all;
  const columns = memo<ReturnType<Catalog["column"]>>();
  const title = `${sides.map(({ name }) => name).join(" → ")} · ${sides[0]?.run.manifest.benchmark}`;
  const progress = isPart
    ? "These are the first episodes. The rest, and the estimates, are being read…"
    : describeProgress(episodes);
  const weightOf = (at: number): number => {
    const { run, display } = episodes.sideOf(at);
    return needOfReading(episodes.lazyRowsOf(at), run.manifest, display).weight;
  };
  // Turning a page does not search again.
  let latest: { words: string; matcher: Matcher } | undefined;
  return {
    header: { version, title, progress },
    starts,
    facets,
    partners,
    priorities: sides.some((side) => side.display.reading) ? Float64Array.from(all, weightOf) : undefined,
    sortable: distinct([...ownColumns, ...numberColumns(rows)]),
    table: async (breakdown) => (isPart ? null : (await figures.of(breakdown)).table),
    select: async (query) =>
      query.estimate ? figures.select(query) : { selected: null, episodes: listed, scores: episodes.scores },
    column: (name) => columns(name, () => Array.from(all, (at) => sortKey(episodes.lazyRowsOf(at), name))),
    async search(words): Promise<Matcher> {
      if (latest?.words !== words) latest = { words, matcher: searcher(episodes, words) };
      return latest.matcher;
    },
    itemOf: (at) => episodes.itemOf(at),
    idOf: (at) => episodes.idOf(at),
    nameOf: (at) => episodes.nameOf(at),
    listed: (at) => toListed(episodes.wholeRowsOf(at), episodes.sideOf(at)),
    shared: async (at) => sharedSections(episodes.firstOf(at).item, episodes.sideOf(at)),
    shown: (at) => showEpisode(episodes.wholeRowsOf(at), episodes.sideOf(at)),
  };
}

/** Looks in an episode's item and rows, once. */
function searcher(episodes: Episodes, words: string): Matcher {
  const holds = mentions(words);
  const [seen, found] = [new Uint8Array(episodes.count), new Uint8Array(episodes.count)];
  return (among) => {
    for (const side of episodes.sides) {
      const inItem = memo<boolean>();
      side.lean.search(words, (inRow) => {
        for (const at of among) {
          if (seen[at] || episodes.sideOf(at) !== side) continue;
          const { item, tutor } = episodes.firstOf(at);
          const isInItem = inItem(item, () => holds(side.items.get(item)));
          found[at] = Number(isInItem || holds(tutor) || episodes.rowsOf(at).some(inRow));
          seen[at] = 1;
        }
      });
    }
    return among.filter((at) => found[at]);
  };
}

function facetsOf(episodes: Episodes, ownColumns: string[]): CodedFacet[] {
  const { sides, rows, starts } = episodes;
  const { display } = sides.at(-1) as Side;
  const design = ["tutor", ...sides.flatMap(({ run }) => conditionKeys(run.manifest)), "judge"];
  const toFacet = (name: string, heading: string, read?: (row: Row) => unknown): CodedFacet => {
    const cells = new Map<unknown, number>();
    const codes = new Int32Array(rows.length);
    let at = 0;
    for (const { lean, end } of sides) {
      for (; at < (starts[end] as number); at++) {
        const row = rows[at] as Row;
        codes[at] = intern(cells, read ? read(lean.lazy(row)) : row[name]);
      }
    }
    // A list counts under each of its values.
    const labels = [...cells.keys()]
      .map((cell) => [cell].flat())
      .map((own) => (own.length > 0 ? own.map(labelText) : [NO_LABEL]));
    return { parameter: `by.${name}`, heading, labels, codes, values: distinct(labels.flat()).sort(compareLabels) };
  };
  const headings = { ...Object.fromEntries(design.map((name) => [name, capitalize(name)])), ...display.labels };
  return [
    ...Object.entries(headings).map(([name, heading]) => toFacet(name, heading)),
    // The search finds the values of a column that has too many for a menu.
    ...ownColumns
      .flatMap((name) => (Object.hasOwn(headings, name) ? [] : toFacet(name, name)))
      .filter(({ values }) => values.length <= LONGEST_MENU),
    ...Object.entries(display.filters ?? {}).map(([heading, read]) => toFacet(heading, heading, read)),
    toFacet("missing", "Failure"),
  ];
}

function labelText(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return value === null || value === undefined || value === "" ? NO_LABEL : String(value);
}

function numberColumns(rows: Row[]): string[] {
  const played = rows.filter(({ missing }) => missing === null);
  const step = Math.ceil(played.length / SAMPLED_ROWS);
  const sample = played.filter((_, at) => at % step === 0);
  const names = sample.flatMap((row) => Object.keys(row).filter((name) => typeof row[name] === "number"));
  return distinct(names)
    .filter((name) => name !== "repeat")
    .sort();
}

/** A panel's number is its judges' mean. */
function sortKey(rows: Row[], name: string): number | string | null {
  const cells = rows.map((row) => row[name] ?? "");
  if (cells.includes("")) return null;
  return cells.every((cell) => typeof cell === "number")
    ? cells.reduce((sum, cell) => sum + cell) / cells.length
    : String(cells[0]);
}

function toListed(rows: Row[], { run, display, items }: Side): ReturnType<Catalog["listed"]> {
  const labels = Object.entries(display.labels).flatMap(([column, heading]) => {
    const values = distinct(rows.map((row) => labelText(row[column])));
    return values.every((value) => value === NO_LABEL) ? [] : `${heading}: ${values.join(" / ")}`;
  });
  const first = rows[0] as Row;
  const preview = withoutMarks(display.preview(first, items.get(first.item)?.item) ?? "");
  return {
    preview: preview.length > PREVIEW_LENGTH ? `${preview.slice(0, PREVIEW_LENGTH).toWellFormed()}…` : preview,
    labels,
    failures: distinct(rows.filter(hasFailed).map(({ missing }) => String(missing))),
    pending: pendingOf(rows),
    concerns: needOfReading(rows, run.manifest, display).concerns.map(({ fault, reason }) => ({ fault, reason })),
  };
}

/** A line in the list is not formatted, so it does without the marks of headings, rules and bold. */
function withoutMarks(text: string): string {
  const opening = text.slice(0, 4 * PREVIEW_LENGTH);
  return opening.replace(/^#{1,6} |^-{3,}$/gm, "").replace(/(?<![\w)])\*\*(\S.*?)\*\*/g, "$1");
}

function describeProgress(episodes: Episodes): string {
  const states: string[] = [];
  for (let at = 0; at < episodes.count; at++) {
    const rows = episodes.rowsOf(at);
    if (rows.some(hasFailed)) states.push("with a failure");
    for (const state of pendingOf(rows)) states.push(state.replace(/^awaits/, "played and awaiting"));
  }
  const counts = [...groupBy(states, String)].sort(([left], [right]) => compareText(right, left));
  return [["episodes", { length: episodes.count }] as const, ...counts]
    .map(([name, { length }]) => `${length.toLocaleString("en")} ${name}`)
    .join(", ");
}
