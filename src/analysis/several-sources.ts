import { parse, relative, resolve } from "node:path";
import { type Run, settingsOf } from "../definition/benchmark.js";
import { hashOfItem, LEFT_OUT, readItems } from "../store/items.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { type Series, someNames } from "./scores.js";
import type { Source } from "./source.js";

/** How one of several sources is told from the others. */
export type Standing = {
  relabel(series: Series): Series;
  /** The name by which an item is paired. */
  nameOf(item: string): string;
};

/**
 * Sources that hold the same tutors become the conditions of `run`. Otherwise, a tutor that is in several gets each
 * source's name after its own. Throws an `InputError` for runs of different benchmarks.
 */
export async function tellApart(sources: Source[]): Promise<Standing[]> {
  if (sources.length === 1) return [{ relabel: (series) => series, nameOf: (item) => item }];
  const runs = sources.flatMap(({ run }) => run ?? []);
  const benchmarks = new Set(runs.map(({ manifest }) => manifest.benchmark));
  if (benchmarks.size > 1)
    throw new InputError(`these are runs of ${[...benchmarks].join(" and ")}; analyse each alone`);
  const names = namesOf(sources);
  const cells = sources.flatMap(({ cells }, source) =>
    cells.map(({ about, condition }) => ({ source, tutor: about.tutor, condition })),
  );
  const alike = [...groupBy(cells, ({ tutor, condition }) => JSON.stringify([tutor, condition])).values()];
  const repeated = new Set(
    alike.filter((own) => own.some(({ source }) => source !== own[0]?.source)).map(([own]) => own?.tutor),
  );
  const tutorLists = sources.map(({ cells }) => [...new Set(cells.map(({ about }) => about.tutor))].sort().join("\n"));
  const isCondition = repeated.size > 0 && new Set(tutorLists).size === 1;
  const unlike = await unlikeItems(runs);
  const ambiguous = ambiguousJudges(runs);
  const warnings = [
    unlike.size > 0 &&
      `Items that differ between the runs under one id are not paired: ${unlike.size} (${someNames(unlike)}).`,
    ...(["prompts", "settings"] as const).map((part) => differencesIn(runs, part)),
    (ambiguous.size > 0 || new Set(sources.map(judgesOf)).size > 1) &&
      "The runs have different judges, whose scores cannot be compared.",
  ].filter((warning) => typeof warning === "string");
  return names.map((name) => ({
    nameOf: (item) => (unlike.has(item) ? `${item} (${name})` : item),
    relabel({ about, condition, ...series }): Series {
      const run = isCondition ? { run: name } : undefined;
      const tutor = !isCondition && repeated.has(about.tutor) ? `${about.tutor} (${name})` : about.tutor;
      const isAmbiguous = about.judge?.split(" + ").some((judge) => ambiguous.has(judge));
      const own = {
        ...about,
        tutor,
        group: { ...about.group, ...run },
        warnings: [...(about.warnings ?? []), ...warnings],
      };
      return {
        ...series,
        condition: { ...condition, ...run },
        about: isAmbiguous ? { ...own, judge: `${about.judge} (${name})` } : own,
      };
    },
  }));
}

/** The judges of a source, in words. */
function judgesOf({ cells }: Source): string {
  return [...new Set(cells.map(({ about }) => about.judge ?? "no judge"))].sort().join(", ");
}

/** The shortest names that differ: those of the files or folders, their paths, or their numbers. */
function namesOf(sources: Source[]): string[] {
  const spellings = [
    ({ path, run }: Source) => path && parse(resolve(path))[run ? "base" : "name"],
    ({ path }: Source) => path && relative(".", path),
  ];
  const numbers = sources.map((_, at) => String(at + 1));
  const candidates = spellings.map((spell) => sources.map((source, at) => spell(source) || String(at + 1)));
  return candidates.find((names) => new Set(names).size === names.length) ?? numbers;
}

/** The keys that stand for different things in different runs. */
function conflicts(entries: [key: string, value: unknown][]): Set<string> {
  const byKey = [...groupBy(entries, ([key]) => key)];
  return new Set(
    byKey.filter(([, own]) => new Set(own.map(([, value]) => JSON.stringify(value))).size > 1).map(([key]) => key),
  );
}

async function unlikeItems(runs: Run[]): Promise<Set<string>> {
  if (new Set(runs.map(({ manifest }) => manifest.dataHash)).size < 2) return new Set();
  const hashes: [id: string, hash: string][] = [];
  for (const { folder, items } of runs.filter(({ manifest }) => !manifest.withoutText)) {
    const whole = items[0]?.item === LEFT_OUT ? await readItems(folder) : undefined;
    for (const item of items) hashes.push([item.id, hashOfItem(whole?.get(item.id) ?? item)]);
  }
  return conflicts(hashes);
}

function ambiguousJudges(runs: Run[]): Set<string> {
  return conflicts(
    runs.flatMap(({ manifest }) =>
      Object.entries(manifest.models.judge).map(([label, { model }]): [string, unknown] => [label, model]),
    ),
  );
}

function differencesIn(runs: Run[], part: "prompts" | "settings"): string | false {
  // An older run lacks the settings that came later, such as its edition, and has their former values.
  const partOf = ({ manifest, benchmark }: Run): object =>
    part === "settings" && benchmark?.formerSettings ? settingsOf(benchmark, manifest) : manifest[part];
  const differing = conflicts(runs.flatMap((run) => Object.entries(partOf(run))));
  return differing.size > 0 && `The runs differ in these ${part}: ${someNames(differing)}.`;
}
