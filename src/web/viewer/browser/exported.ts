// The viewer in an exported folder. A page that is opened from a file can load scripts but cannot fetch, so each data
// file is a script that hands its JSON to `receive`.
import type { Section } from "../../../definition/display.js";
import {
  type Catalog,
  type ExportedEpisode,
  type ExportedIndex,
  type ExportedPart,
  type ExportedTable,
  mentions,
  type Query,
  Refusal,
  type Scores,
  type Selection,
} from "./catalog.js";
import { episodePage, listing } from "./listing.js";
import { startViewer } from "./viewer.js";

const files = new Map<string, Promise<unknown>>();
const waiting = new Map<string, (data: unknown) => void>();
Object.assign(window, { receive: (name: string, json: string) => waiting.get(name)?.(JSON.parse(json)) });

function load<Data>(name: string): Promise<Data> {
  const start = (resolve: (data: unknown) => void, reject: (error: Error) => void): void => {
    waiting.set(name, resolve);
    const script = Object.assign(document.createElement("script"), { src: `data/${name}.js` });
    // After `receive`, this does nothing.
    script.onerror = script.onload = () =>
      reject(new Refusal(`data/${name}.js is lost or damaged. Unpack the whole folder.`));
    document.head.append(script);
  };
  if (!files.has(name)) files.set(name, new Promise(start));
  return files.get(name) as Promise<Data>;
}

async function openCatalog(): Promise<Catalog> {
  const { episodes, columns, ...index } = await load<ExportedIndex>("index");
  const entry = (at: number): ExportedEpisode => episodes[at] as ExportedEpisode;
  const partOf = (at: number): Promise<ExportedPart> => load(`part-${entry(at).part}`);
  const sharedIn = ({ shared }: ExportedPart, at: number): Section[] =>
    shared.find(([item]) => item === entry(at).item)?.[1] ?? [];
  async function tableOf(breakdown = ""): Promise<ExportedTable> {
    const place = (await load<ExportedTable>("table-0")).table.breakdowns.findIndex(([name]) => name === breakdown);
    if (place < 0) throw new Refusal(`This run has no breakdown "${breakdown}".`);
    return load(`table-${place}`);
  }
  return {
    ...index,
    table: async (breakdown) => (await tableOf(breakdown)).table,
    async select({ breakdown, estimate = "" }): Promise<Selection | undefined> {
      const { selections, scores } = await tableOf(breakdown);
      const found = Object.hasOwn(selections, estimate) ? selections[estimate] : undefined;
      return found && { ...found, scores: scores[found.scores] as Scores };
    },
    column: (name) => columns[name] ?? [],
    async search(words): ReturnType<Catalog["search"]> {
      const holds = mentions(words);
      const parts = await Promise.all(episodes.map((_, at) => partOf(at)));
      const textsOf = (at: number, part: ExportedPart): unknown[] =>
        [...sharedIn(part, at), ...(part.shown[at]?.sections ?? [])]
          .filter(({ title }) => !title.startsWith("All columns"))
          .flatMap(({ blocks }) => blocks.map((block) => ({ ...block, kind: null, style: null, label: null })));
      return (among) =>
        among.filter((at) => holds([entry(at).item, entry(at).name, textsOf(at, parts[at] as ExportedPart)]));
    },
    itemOf: (at) => entry(at).item,
    idOf: (at) => entry(at).id,
    nameOf: (at) => entry(at).name,
    listed: entry,
    shared: async (at) => sharedIn(await partOf(at), at),
    shown: async (at) => (await partOf(at)).shown[at] as ExportedPart["shown"][number],
  };
}

const query = (): Query => Object.fromEntries(new URLSearchParams(location.search));

startViewer({
  list: async () => listing(await openCatalog(), query()),
  episode: async () => episodePage(await openCatalog(), query()),
});
