import type { Benchmark, Run } from "../../definition/benchmark.js";
import type { Manifest, Row } from "../../definition/run.js";
import type { Span } from "../../store/append-log.js";
import type { StoredResult } from "../../store/files.js";
import { EpisodeMap, episodesIn, isJudgedIn, type PlannedEpisode } from "../../store/plan.js";
import { filledIn, hasPartial, type ResultLine, resultsAt } from "../../store/read-run.js";
import type { Reading } from "./recorded-calls.js";

export type Outcome = Pick<StoredResult, "fields" | "missing">;

/** A planned episode with what results.jsonl says of it. */
export type StoredEpisode = {
  planned: PlannedEpisode;
  row: Row;
  /** Its place among the run's rows. */
  index: number;
  /** What the protocol gave, and its line. */
  played: ResultLine;
  /** What the last stage added. */
  amended?: ResultLine;
  /** The places of all those lines. */
  spans: Span[];
};

/** Why a row that shows no fault was not wholly recomputed. */
export type SkipReason = "imported" | "rejudged" | "answeredLater";

/**
 * An episode played against the journal. Without `outcome`, the protocol threw. Unless something differs, the episode
 * and the outcomes are the stored ones, and lack any column that was left on the disk.
 */
export type Replay = Reading & {
  episode: StoredEpisode;
  outcome?: Outcome;
  /** How the stored result departs from the outcome. */
  difference?: string;
  skipReason?: SkipReason;
  /** What the last stage adds now, if it had amended the row. `hasFailed` if that leaves the row missing anew. */
  amendment?: Pick<Replay, "absent" | "difference"> & { outcome: Outcome; hasFailed: boolean };
};

/** Matches a run's result lines to its planned episodes. `unplanned` are the results that no plan asks for. */
export function storedEpisodes(run: Run, lines: ResultLine[]): { episodes: StoredEpisode[]; unplanned: ResultLine[] } {
  const results = new EpisodeMap<Pick<StoredEpisode, "played" | "amended" | "spans">>();
  for (const value of lines) {
    const earlier = value.amends && results.get(value);
    if (earlier) {
      earlier.amended = earlier.amended ? { ...value, fields: { ...earlier.amended.fields, ...value.fields } } : value;
      earlier.spans = [...earlier.spans, value];
    } else results.set(value, { played: value, spans: [value] });
  }
  const episodes = [...episodesIn(run.manifest.plans)].flatMap((planned, index) => {
    const result = results.get(planned);
    results.delete(planned);
    return result ? { planned, row: run.rows[index] as Row, index, ...result } : [];
  });
  const isJudged = isJudgedIn(run.manifest.plans);
  const others = results.values().map(({ played }) => played);
  return { episodes, unplanned: others.filter((result) => result.judge !== null || !isJudged(result)) };
}

/** The episode with the columns that were left on the disk. */
export function wholeEpisode(folder: string, episode: StoredEpisode): StoredEpisode {
  const { planned, row, index, played, amended, spans } = episode;
  if (!hasPartial(played.fields) && !hasPartial(amended?.fields)) return episode;
  const results = resultsAt(folder, spans);
  const whole = (line: ResultLine, own: StoredResult[]): ResultLine =>
    Object.assign({}, line, { fields: filledIn(line.fields, own) });
  const lines = { played: whole(played, results.slice(0, 1)), amended: amended && whole(amended, results) };
  return { planned, row: filledIn(row, results), index, spans, ...lines };
}

/** The scorers that an episode has had. */
export const scorersOf = ({ played, amended = played }: StoredEpisode): string[] => amended.scorers;

/** The tutors whose decisions a run cannot make again by itself: people, and the user's own functions. */
export function ownPolicyTutors({ models }: Manifest, { policies }: Benchmark): string[] {
  return Object.entries(models.tutor).flatMap(([label, { policy }]) => (policy && !policies?.[policy] ? label : []));
}

/** The episode's row as it would be with another outcome. */
export function rowWith({ row, planned, played, amended }: StoredEpisode, { fields, missing }: Outcome): Row {
  const stored = Object.assign({}, played.fields, amended?.fields);
  const { condition, ...identity } = planned;
  const others = Object.fromEntries(Object.entries(row).filter(([column]) => !(column in stored))) as Row;
  return Object.assign(others, fields, condition, identity, {
    cluster: row.cluster,
    missing: missing?.reason ?? null,
    missingDetail: missing && `${missing.step}: ${missing.detail}`,
  });
}

export function describeEpisode({ item, tutor, judge, condition, repeat }: PlannedEpisode): string {
  const parts = [tutor, ...Object.values(condition), judge && `judge ${judge}`, repeat > 0 && `repeat ${repeat}`];
  return `the row of ${item} (${parts.filter(Boolean).join(", ")})`;
}
