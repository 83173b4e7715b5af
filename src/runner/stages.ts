import { Missing } from "../definition/ask.js";
import type { Benchmark, Episode, Policy, Prepared } from "../definition/benchmark.js";
import type { Failure, Fields, Manifest, StoredItem } from "../definition/run.js";
import type { StoredResult } from "../store/files.js";
import type { PlannedEpisode } from "../store/plan.js";
import { toRow } from "../store/read-run.js";
import { createAsk, createAskEach, type ReplySource } from "./ask.js";
import { NO_MODEL } from "./policies.js";
import { underPrompt } from "./tutor-prompts.js";
import { answeredFrom, WRITTEN } from "./written-replies.js";

type Item = { id: string };

/** What all three stages know of the run. */
export type RunContext = {
  benchmark: Benchmark;
  manifest: Manifest;
  items: readonly StoredItem[];
  /** The user's own policy functions, by tutor. */
  policies?: Map<string, Policy>;
};

/** The first stage's record for each item, or why it has none. */
export type Records = Map<string, Prepared | Missing>;

/** Builds the records that these episodes need and that are not `held`. Gives only the new ones. */
export type Build = (episodes: Iterable<PlannedEpisode>, held: Prepared[], replies: ReplySource) => Promise<Records>;

/** Plays one episode. Whatever went missing is noted on the result; any other error is thrown. */
export type Play = (
  episode: PlannedEpisode,
  replies: ReplySource,
  overrides?: Pick<Episode, "recorded" | "prepared" | "stored"> & Pick<RunContext, "policies">,
) => Promise<StoredResult>;

export type Played = { episode: PlannedEpisode; result: StoredResult };

/** Gives the last stage's amendment to each result. They must all have one judge. */
export type Amend = (played: Played[], replies: ReplySource) => Promise<StoredResult[]>;

/**
 * Chooses the work of each stage, its replies, and what becomes of its results. A run, a dry run and a replay are each
 * one driver. `prepare` and `finish` are skipped for a benchmark without that stage.
 */
export type StageDriver = {
  /** Gives the records that the episodes are to meet. `file` is where a run keeps them. */
  prepare(build: Build, file: string): Promise<Records>;
  play(play: Play): Promise<void>;
  /** Only episodes that have this `scorer` are for the last stage. */
  finish(amend: Amend, scorer: string): Promise<void>;
};

/** The reason of a call that an outage lost. Unlike any other failure, it says nothing of the item or the reply. */
export const OUTAGE = "unavailable";

/** Rows that the last stage holds in memory at once. */
export const ROWS_AT_ONCE = 10_000;

/** Takes a benchmark through its three stages. No other code calls them. */
export async function playStages(context: RunContext, driver: StageDriver): Promise<void> {
  const { prepare, finish } = context.benchmark;
  const stages = new Stages(context);
  const records = prepare && (await driver.prepare((...work) => stages.build(prepare, ...work), prepare.file));
  await driver.play((episode, replies, overrides) =>
    stages.play(episode, replies, { prepared: records?.get(episode.item), ...overrides }),
  );
  if (finish) await driver.finish((...work) => stages.amend(finish, ...work), finish.scorer);
}

/** The scorers that the protocol itself answers for, as against the last stage. */
export function protocolScorers({ finish }: Benchmark, scorers: readonly string[]): string[] {
  return scorers.filter((scorer) => scorer !== finish?.scorer);
}

class Stages {
  private readonly stored = new Map<string, StoredItem>();
  private items?: Map<string, unknown>;

  constructor(private readonly context: RunContext) {
    for (const item of context.items) this.stored.set(item.id, item);
  }

  /** One judge serves the first stage, so that a panel and any judge added later meet the same records. */
  async build(
    prepare: NonNullable<Benchmark["prepare"]>,
    episodes: Iterable<PlannedEpisode>,
    held: Prepared[],
    replies: ReplySource,
  ): Promise<Records> {
    const open = new Set<string>();
    let judge: string | null | undefined;
    for (const episode of episodes) {
      if (!episode.scorers.includes(prepare.scorer)) continue;
      open.add(episode.item);
      judge ??= episode.judge;
    }
    for (const { id } of held) open.delete(id);
    if (open.size === 0) return new Map();
    const { prompts, settings, seed, models } = this.context.manifest;
    const scope = { item: null, sample: 0, labels: { judge }, models };
    const items = Array.from(open, (id) => this.stored.get(id)?.item as Item);
    return prepare.build(items, {
      askAbout: (item) => createAsk({ ...scope, item }, replies),
      askEach: createAskEach(scope, replies),
      held,
      prompts,
      settings,
      seed,
    });
  }

  async play(
    planned: PlannedEpisode,
    replies: ReplySource,
    { policies = this.context.policies, ...earlier }: Parameters<Play>[2] = {},
  ): Promise<StoredResult> {
    const { benchmark, manifest } = this.context;
    const { item, tutor, judge, condition, repeat, scorers } = planned;
    const { prompts, settings, seed, models } = manifest;
    let missing: Failure | null = null;
    const attempt: Episode["attempt"] = async (part) => {
      try {
        return await part();
      } catch (error) {
        if (!(error instanceof Missing)) throw error;
        missing = failureToStore(missing, error.failure);
        return undefined;
      }
    };
    const scope = { item, sample: repeat, labels: { tutor, judge, student: Object.keys(models.student)[0] }, models };
    const { policy: name, model } = models.tutor[tutor] ?? {};
    const stored = this.stored.get(item) as StoredItem;
    const source = model === WRITTEN ? answeredFrom(stored, tutor, replies) : replies;
    const prompted = underPrompt(benchmark, condition, { prompts, ask: createAsk(scope, source) });
    const asking = { askEach: createAskEach(scope, source), attempt, ...prompted };
    const play = name && (policies?.get(tutor) ?? benchmark.policies?.[name]?.play ?? absentPolicy);
    const policy = play ? { play, hasModel: model !== NO_MODEL } : undefined;
    const episode = { tutor, condition, repeat, scorers, settings, seed, policy, ...asking, ...earlier };
    const fields: Fields = (await attempt(() => benchmark.protocol(stored.item as Item, episode))) ?? {};
    return { item, tutor, judge, condition, repeat, scorers: protocolScorers(benchmark, scorers), missing, fields };
  }

  async amend(
    finish: NonNullable<Benchmark["finish"]>,
    played: Played[],
    replies: ReplySource,
  ): Promise<StoredResult[]> {
    const { prompts, settings, seed, models } = this.context.manifest;
    const rows = played.map(({ episode, result }) =>
      toRow(episode, this.stored.get(episode.item) as StoredItem, result, models.tutor[episode.tutor]?.unit),
    );
    const askEach = createAskEach({ item: null, sample: 0, labels: { judge: rows[0]?.judge }, models }, replies);
    this.items ??= new Map(Array.from(this.stored, ([id, { item }]) => [id, item]));
    const amendments = await finish.amend(rows, { askEach, items: this.items, prompts, settings, seed });
    return played.map(({ result }, index) => {
      const amendment = amendments[index] ?? {};
      const failed = amendment instanceof Missing;
      return {
        ...result,
        amends: true,
        scorers: [...new Set([...result.scorers, finish.scorer])],
        missing: failed ? failureToStore(result.missing, amendment.failure) : result.missing,
        fields: failed ? {} : amendment,
      };
    });
  }
}

/** A row has room for one failure: its first, unless that is an outage, which would pass the row off as missing at random. */
function failureToStore(earlier: Failure | null, later: Failure): Failure {
  return !earlier || (earlier.reason === OUTAGE && later.reason !== OUTAGE) ? later : earlier;
}

function absentPolicy(): never {
  throw new Missing("not_recorded", "policy", "a run stores no functions; name this tutor's policy again");
}
