import type { z } from "zod";
import type { Estimate } from "../stats/estimate.js";
import type { IntervalOptions } from "../stats/intervals/interval.js";
import type { Column } from "../stats/rows.js";
import { InputError } from "../support/errors.js";
import type { Ask, AskEach, Missing } from "./ask.js";
import type { Cell, DerivedContrast } from "./cell.js";
import type { Display } from "./display.js";
import type { Metric } from "./metric.js";
import { checkMetric } from "./metric.js";
import type { PromptPack } from "./prompts.js";
import type { Charts, DatasetSource, Importer } from "./resources.js";
import type { Condition, Fields, Manifest, Role, Row, StoredItem } from "./run.js";
import type { VerdictDeclaration } from "./verdicts.js";

type Context<Settings> = {
  prompts: Record<string, string>;
  settings: Settings;
  seed: number;
};

/** A function that plays the tutor. Each benchmark says what it is handed and what it returns. */
export type Policy = (view: never) => unknown;

/** What a benchmark's first stage made for the item with this id. */
export type Prepared = { id: string } & Fields;

/** What a protocol knows about the episode that it is playing. */
export type Episode<Settings = Fields> = Context<Settings> & {
  ask: Ask;
  askEach: AskEach;
  /** Runs a part that may go missing while the rest stands: gives undefined and notes the reason on the row. */
  attempt<Value>(part: () => Promise<Value>): Promise<Value | undefined>;
  tutor: string;
  condition: Condition;
  repeat: number;
  scorers: string[];
  /** When judging again: this episode's row from the earlier judge. */
  recorded?: Row;
  /** When verifying: the row to be recomputed, for scores that only an earlier release could give. */
  stored?: Row;
  /** The tutor's policy, if it has one, and whether there is a model for it to ask. */
  policy?: { play: Policy; hasModel: boolean };
  /** The item's record from the first stage, or why it has none. */
  prepared?: Prepared | Missing;
};

export type PrepareStage<Settings = Fields> = Context<Settings> & {
  /** An `ask` for calls about one item, or with null, about several. Only the judge can be asked. */
  askAbout(item: string | null): Ask;
  askEach: AskEach;
  /** The records that the run already has. */
  held: Prepared[];
};

export type FinishStage<Settings = Fields> = Context<Settings> & { askEach: AskEach; items: Map<string, unknown> };

/** What a benchmark makes of its own options. Whatever is left out comes from the run, else from the defaults. */
export type Configuration<Settings> = {
  conditions?: Condition[];
  prompts?: Record<string, string>;
  settings?: Partial<Settings>;
  /** Records to use in place of those that the first stage would build. */
  prepared?: Prepared[];
  /** Reads the items in the way that the options ask for. */
  loadItems?: Benchmark["loadItems"];
  /** Rewrites a table of replies, by item id, before it is stored. `areHeld` means that no data was read. */
  adaptReplies?(
    texts: Map<string, string>,
    source: { data: string | undefined; areHeld: boolean; settings: Fields },
  ): Promise<Map<string, string>>;
};

export type LoadOptions = {
  /** Hears of an item that cannot be used, so that the others can still run. */
  onSkip?: (id: string, reason: string) => void;
  /** Hears of parts of the data that are rightly no item, such as "system messages". The run keeps their counts. */
  onLeftOut?: (what: string, count: number) => void;
  /** The settings of the run that the items are for. */
  settings?: Fields;
};

/** A tutor whose words an item holds, and the prompt that it was given, if the data compares several. */
export type RecordedTutor = { tutor: string; prompt?: string };

/** How a run's intervals are computed. The run decides the clusters. */
export type SummaryOptions = Omit<IntervalOptions, "cluster" | "strata">;

/** Which items an estimate rests on. */
export type ItemsOption = {
  /** `"shared"` (default) uses the items that every tutor, condition and judge has, and `"all"` each one's own. */
  items?: "shared" | "all";
};

/** How a benchmark's replies tend to be. A step is named here without its numbers, so "turn-2" is "turn". */
export type ReplyHints = {
  /** Characters in a text, by its field, or for a plain reply by its step. Default 200 and 800. */
  lengths?: Record<string, number>;
  /** By step, the chance of the first of a field's choices. Default: all are equally likely. */
  firstChoice?: Record<string, number>;
  /** For a field that must quote the prompt: a pattern whose first group is the passage to quote from. */
  quotes?: Record<string, RegExp>;
};

/** An evaluation: its items, protocol and metrics. `Columns` are those of its rows, and `Options` its own for `run`. */
export type Benchmark<
  Item extends { id: string } = { id: string },
  Settings extends Fields = Fields,
  Columns extends Fields = Fields,
  Options = Fields,
> = {
  name: string;
  /** Set on a user's own benchmark. Its code may change at any time, so a run's rows are recomputed when it goes on. */
  userDefined?: true;
  /** What the independent unit is called. Default "item". */
  unit?: string;
  /** What it is called in these items, if the data decides. */
  unitOf?(items: readonly Item[]): string | undefined;
  /** The models that it needs besides the tutor. */
  roles?: Exclude<Role, "tutor">[];
  /** It has a judge only if the user names one. An episode without a judge has no scorers. */
  optionalJudge?: {
    /** The settings that only a judge reads. A run has them, and is bound to them, once it has a judge. */
    settings?: readonly string[];
    /** The metrics that a judge adds under these settings. */
    metrics?(settings: Settings): Metric[];
  };
  /** Reads the items at `path`, or the benchmark's own when there is none. */
  loadItems(path: string | undefined, options?: LoadOptions): Item[] | Promise<Item[]>;
  /** The item's independent unit (default: itself), its stratum for `limit` and the order of play, and columns for its rows. */
  describe?(item: Item): { cluster?: string; stratum?: string; facts?: object };
  /** Names the group of items whose calls share a prefix. A group is played at one time, while the cache is warm. */
  playedTogether?(item: Item): string;
  /**
   * Fields of an item that hold an object which many items share, such as a turn's conversation. A run stores and hashes
   * each such object once, so it must not change after `loadItems`.
   */
  shared?: readonly string[];
  prompts?: Record<string, string>;
  promptPack?: PromptPack;
  /**
   * Where a file given as `tutorPrompt` goes. It `replaces` these prompts, under a condition `prompt`. Or it is stored as
   * `tutor/NAME`, and NAME is another value of this `condition`. Default: it replaces the benchmark's only `tutor/`
   * prompt, or else opens the tutor's system message.
   */
  tutorPrompt?: { replaces: string[]; condition?: never } | { condition: string; replaces?: never };
  /** Why a table of replies cannot be its tutor, if one reply to an item does not make an episode. */
  noWrittenReplies?: string;
  settings?: Settings;
  /** For a setting that was added later: the value that describes the runs stored without it. They keep to that value. */
  formerSettings?: Partial<Settings>;
  /** The conditions that run by default. */
  conditions?: Condition[];
  /** Ways of scoring an episode. All run unless the user picks some; more can be added to a run later. */
  scorers?: string[];
  /**
   * Tutors that the protocol plays without a model, each with the caution to print beside its estimates. One that
   * `ignoresConditions` has the same episodes in all of them, and is not compared with itself.
   */
  modelFreeTutors?: Record<string, { warning?: string; simulated?: true; ignoresConditions?: true }>;
  /** Set if its conditions are instructions, which its protocol withholds from a deployed tutor. */
  deployedTutors?: { ignoresConditions: true };
  /** The tutors that are recorded in an item. The protocol plays them with no model, in every run and beside any other. */
  recordedTutors?(item: Item): readonly RecordedTutor[];
  /** Policies that users can name. With this, even if empty, they can also pass their own. */
  policies?: Record<string, { play: Policy; needsModel?: true }>;
  /** A policy that decides as this row did, and throws `Missing` where it could not. `verify` replays people with it. */
  recordedPolicy?(row: Row): Policy;
  /**
   * Its own options of `run`, as a Zod object. Each is also a flag, and its description is that flag's help. They become
   * settings of the same names, unless there is a `configure`.
   */
  options?: OptionsSchema<Fields, Options>;
  /** Turns its own options into conditions, prompts or settings. Without `options`, it must refuse unknown ones. */
  configure?(options: Options): Configuration<Settings> | Promise<Configuration<Settings>>;
  /** A first stage that spans items, for one scorer. Its records, by item id, are kept in `file` in the run folder. */
  prepare?: {
    scorer: string;
    file: string;
    build(items: Item[], stage: PrepareStage<Settings>): Promise<Map<string, Prepared | Missing>>;
  };
  /** Plays one episode, and returns the columns of its row. */
  protocol(item: Item, episode: Episode<Settings>): Promise<Columns>;
  /** Columns that its code reads and that a whole run may lack. A user's column of such a name is always renamed. */
  reservedColumns?: string[];
  /** In a run with `formerSettings`: whether today's rules would score this row otherwise. No new row may join it. */
  isOutdated?(row: Row, item: Item): Promise<boolean>;
  /** A last stage over one judge's rows, for work that is batched. Gives further columns for each row, in order. */
  finish?: {
    scorer: string;
    /** A scorer whose columns this stage reads, and which therefore runs whenever it does. */
    needs?: string;
    amend(rows: Row[], stage: FinishStage<Settings>): Promise<(Partial<Columns> | Missing)[]>;
  };
  metrics: Metric[];
  /** By metric: what the data must hold, as a sentence to print where the metric applies to no row. */
  metricHints?: Record<string, string>;
  /** What a dry run assumes of the replies, until the run has some of its own. */
  replyHints?: ReplyHints;
  /** How the viewer shows an episode. */
  display?: Display<Item>;
  /** What its judge decides, so that judges can be checked against each other and against people. */
  verdicts?: VerdictDeclaration<Item>;
  /** Figures that are a difference between two kinds of item. `compare` contrasts them; `estimates` gives them. */
  gaps?: DerivedContrast[];
  /** Estimates that are not a mean over rows. They may compare cells. Breakdowns are wanted only with `detail`. */
  estimates?(cells: Cell[], options: SummaryOptions & ItemsOption & { detail: boolean }): Estimate[];
  /** The texts and lists that `estimates` and `gaps` read, in rows or their records. A summary holds no others. Default: all. */
  estimateColumns?(options: { detail: boolean }): string[];
  /** How `export` and `report` draw its estimates. */
  charts?: Charts;
  /** How its estimates are printed. */
  tables?: {
    /** The metrics that come first where only some fit on a screen. Default: the order of `metrics`. */
    main?: string[];
    /** By key of `group`, the names to print for its values. */
    names?: Record<string, Record<string, string>>;
  };
  /** The data sets that `pullData` downloads for it. */
  datasets?: DatasetSource[];
  /** The figures that its authors published, for `published`. */
  published?(): Estimate[];
  /** Readers of other tools' results. The first that finds any is used. */
  importers?: Importer<Item>[];
};

type OptionsSchema<Parsed, Given> = z.ZodType<Parsed, Given> & { shape: z.ZodRawShape };

/** A metric whose column exists. With `over`, its value is a field of the records in that column. */
type MetricOf<Name> = Metric & ({ over: Name } | { value: Name; per?: Name });

/** Nothing, in place of a type that allows any key. */
type IfListed<Keys> = string extends keyof Keys ? unknown : Keys;

/**
 * Declares an evaluation. Passed to `run`, or exported by default from a file given to `tutorlab run`, it gets
 * resuming, usage counts and intervals. Throws an `InputError` if a required part is absent, or a metric is misspelt.
 * The compiler works out the rows' columns from `protocol`, `describe`, `conditions` and `finish`.
 */
export function defineBenchmark<
  Item extends { id: string },
  Settings extends Fields = Fields,
  Outcome extends Fields = Fields,
  Facts = unknown,
  Variant extends Condition = Condition,
  Added = unknown,
  Given = Fields,
  Parsed = Fields,
  Part extends keyof Benchmark = keyof Benchmark,
  Name extends string = string,
>(
  benchmark: Omit<
    Benchmark<Item, Settings>,
    "describe" | "conditions" | "options" | "configure" | "protocol" | "finish" | "metrics"
  > & { [Present in Part]?: unknown } & {
    describe?(item: Item): { cluster?: string; stratum?: string; facts?: Facts };
    conditions?: Variant[];
    options?: OptionsSchema<Parsed, Given>;
    configure?(options: Parsed): Configuration<Settings> | Promise<Configuration<Settings>>;
    protocol(item: Item, episode: Episode<"configure" extends Part ? Settings : Settings & Parsed>): Promise<Outcome>;
    finish?: Omit<NonNullable<Benchmark["finish"]>, "amend"> & {
      amend(rows: Row[], stage: FinishStage<Settings>): Promise<(Added | Missing)[]>;
    };
    metrics: MetricOf<Column<Outcome & Facts & Added, Name>>[];
  },
): Benchmark<
  Item,
  Settings,
  Outcome & Facts & IfListed<Variant> & Partial<Added>,
  Extract<Part, "options" | "configure"> extends never ? unknown : Given
>;
export function defineBenchmark(benchmark: Benchmark): Benchmark {
  const absent = (["name", "loadItems", "protocol", "metrics"] as const).find((part) => !benchmark?.[part]);
  if (absent) throw new InputError(`a benchmark needs "${absent}"`);
  for (const metric of benchmark.metrics) checkMetric(metric);
  return benchmark;
}

/** The settings under which a run goes on: its own, then the benchmark's. Another tool's results hold no prompts to keep to. */
export function settingsOf({ settings, formerSettings }: Benchmark, held: Manifest | undefined): Fields {
  const wasPlayed = held !== undefined && Object.keys(held.prompts).length > 0;
  return { ...settings, ...(wasPlayed && formerSettings), ...held?.settings };
}

/** The metrics to store with a run that has these settings and models. A judge's come first, as they were paid for. */
export function metricsUnder(
  { metrics, optionalJudge }: Benchmark,
  { settings, models }: Pick<Manifest, "settings" | "models">,
): Metric[] {
  const hasJudge = Object.keys(models.judge).length > 0;
  return [...((hasJudge && optionalJudge?.metrics?.(settings)) || []), ...metrics];
}

/** A run's metrics: its benchmark's, unless that is unknown or they depend on the run. */
export function declaredMetrics({ benchmark, manifest }: Pick<Run, "benchmark" | "manifest">): Metric[] {
  return benchmark && !benchmark.optionalJudge?.metrics ? benchmark.metrics : manifest.metrics;
}

/** A run folder in memory, as `loadRun` and `run` give it: what was planned, on which items, and how each episode went. */
export type Run<Columns = Fields> = {
  folder: string;
  manifest: Manifest;
  items: StoredItem[];
  /** One for every planned episode, in an order that does not depend on how the run went. */
  rows: Row<Columns>[];
  /** The names of the rows' columns that came from the user's data file, if any did. */
  otherColumns?: string[];
  /** The columns and fields that its rows lack because `loadRun` was given `texts`. */
  textsLeftOut?: string[];
  /** Its definition, if that is built in or was given. Without one, the manifest's metrics are all that is known. */
  benchmark?: Benchmark | undefined;
};

/** A run in memory, or a folder that is still to be read, with its definition. */
export type RunSource = Run | Pick<Run, "folder" | "benchmark">;
