import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Condition, type Failure, type Fields, ROLES } from "../definition/run.js";
import type { Call } from "../models/call.js";
import type { Feature, TokenCounts } from "../models/model.js";
import type { LineFilter } from "../support/json-lines.js";
import { AppendLog, isText, type LogLine, readLog, type Shape, type Span, visitLog } from "./append-log.js";

type FileFacts = {
  name: string;
  /** Whether it may quote an item, a reply or a person. */
  holdsText: boolean;
  /** What rests on it. Every run has the files that its rows rest on. */
  basisOf?: "rows" | "requests" | "cost";
  /** For a log: what every reader of its lines relies on. */
  shape?: Shape;
};

const isRecord = (value: unknown): boolean => typeof value === "object" && value !== null;
const isRole = (value: unknown): boolean => ROLES.some((role) => role === value);

/** Everything that tutorlab keeps in a run's folder, as docs/reference/run-format.md describes it. */
const FILES = {
  manifest: { name: "manifest.json", holdsText: true, basisOf: "rows" },
  items: {
    name: "items.jsonl",
    holdsText: true,
    basisOf: "rows",
    // A benchmark in JavaScript may have given a number as the cluster.
    shape: { id: isText, cluster: (cluster: unknown): boolean => cluster !== undefined },
  },
  calls: {
    name: "calls.jsonl",
    holdsText: true,
    basisOf: "rows",
    shape: { key: isText, role: isRole, model: isText, seconds: Number.isFinite },
  },
  results: {
    name: "results.jsonl",
    holdsText: true,
    basisOf: "rows",
    shape: { item: isText, tutor: isText, condition: isRecord, scorers: Array.isArray, fields: isRecord },
  },
  shared: { name: "shared.jsonl", holdsText: true, basisOf: "requests", shape: { hash: isText, value: isRecord } },
  images: { name: "images", holdsText: true, basisOf: "requests" },
  prices: { name: "prices-used.json", holdsText: false, basisOf: "cost" },
  tests: { name: "tests.jsonl", holdsText: false, basisOf: "cost", shape: { role: isText } },
  // An attempt's id is a hash of its request, which would confirm a guess at the text.
  spending: { name: "spending.jsonl", holdsText: true, basisOf: "cost", shape: { event: isText } },
  batches: { name: "batches.jsonl", holdsText: true, shape: { name: isText } },
  labels: { name: "labels.jsonl", holdsText: true },
  labelling: { name: "labelling.json", holdsText: true },
  requests: { name: "requests", holdsText: true },
  replies: { name: "replies", holdsText: true },
} satisfies Record<string, FileFacts>;

type RunFile = keyof typeof FILES;
export type RunLog = { [File in RunFile]: (typeof FILES)[File] extends { shape: Shape } ? File : never }[RunFile];

/** What operating systems, Git and a writer's lock leave behind. */
const CLUTTER = /^(\.|lock-)|^(__MACOSX|Thumbs\.db|desktop\.ini)$/i;

/** Each file's name, for messages and links. To open a file, use `runFile`. */
export const RUN_FILES = Object.fromEntries(Object.entries(FILES).map(([file, { name }]) => [file, name])) as Readonly<
  Record<RunFile, string>
>;

export function runFile(folder: string, file: RunFile): string {
  return join(folder, RUN_FILES[file]);
}

export function hasRunFile(folder: string, file: RunFile): boolean {
  return existsSync(runFile(folder, file));
}

/** The files of which this is true, in the table's order. */
export function runFilesWhere(test: (facts: FileFacts) => unknown): RunFile[] {
  return (Object.keys(FILES) as RunFile[]).filter((file) => test(FILES[file]));
}

/** The manifest and the three logs that every run has. */
export const ROW_FILES: readonly RunFile[] = runFilesWhere(({ basisOf }) => basisOf === "rows");

/** The names in a run's folder that neither its rows nor its cost rest on. `prepared` is its benchmark's own file. */
export function otherFiles(folder: string, prepared?: string): string[] {
  const known = [...runFilesWhere(({ basisOf }) => basisOf).map((file) => RUN_FILES[file]), prepared];
  return readdirSync(folder)
    .filter((name) => !known.includes(name) && !CLUTTER.test(name))
    .sort();
}

/** The whole lines of one of a run's logs, or none if it is absent. Throws an `InputError` for a damaged line. */
export function readRunLog<Entry>(folder: string, log: RunLog, mayMatter?: LineFilter): AsyncGenerator<LogLine<Entry>> {
  return readLog<Entry>(runFile(folder, log), FILES[log].shape, mayMatter);
}

/** Hands those lines to `visit`. */
export function visitRunLog<Entry>(
  folder: string,
  log: RunLog,
  visit: (line: LogLine<Entry>) => void,
  mayMatter?: LineFilter,
): Promise<void> {
  return visitLog(runFile(folder, log), FILES[log].shape, visit, mayMatter);
}

/** Opens one of a run's logs for appending, after `visit` has seen its lines. */
export function openRunLog<Entry>(
  folder: string,
  log: RunLog,
  visit: (entry: Entry, span: Span) => void = () => {},
): Promise<AppendLog<Entry>> {
  return AppendLog.open(runFile(folder, log), FILES[log].shape, visit);
}

export const callsIn = (folder: string): AsyncGenerator<LogLine<StoredCall>> => readRunLog(folder, "calls");
export const resultsIn = (folder: string): AsyncGenerator<LogLine<StoredResult>> => readRunLog(folder, "results");

/** The layout of a run folder, described in docs/reference/run-format.md. Stored runs must open in every later release. */
export const FORMAT_VERSION = 1;
/** The format of a run with shared.jsonl. Earlier releases would take its hashes for the values, and so must refuse it. */
export const FORMAT_WITH_SHARED = 2;

/** A line of calls.jsonl: one reply, or one failure. */
export type StoredCall = Pick<Call, "key" | "parts" | "item" | "role" | "step" | "sample" | "model"> & {
  servedBy?: string;
  batched?: true;
  /** The file and line that a `files:` model's reply came from. */
  origin?: string;
  text?: string;
  /** The reply as it came, where `text` is the JSON that was read from it. */
  originalText?: string;
  reasoning?: string;
  /** What the model did not take: a temperature was not sent, and a schema or system message went in the prompt. */
  unsupported?: Feature[];
  failure?: Omit<Failure, "step">;
  /** The attempt was given up when the provider may have billed it, for at most these tokens. */
  abandoned?: true;
  mostInputTokens?: number;
  mostOutputTokens?: number;
  /** A tutor's or student's last attempt at a readable reply, whose failure therefore stands. */
  lastAttempt?: true;
  /** The reason of an earlier failure that would have stood, had the user not chosen to ask again. */
  askedAgain?: string;
  tokens?: TokenCounts;
  /** How many of its images were scaled down to the model's limit. */
  scaledImages?: number;
  seconds: number;
  /** Its place in the journal, from 1. Like the next two, it is absent from the oldest runs. */
  number?: number;
  /** On a model's first reply in each session: hashes of the seed, settings, prompts and that model, by name. */
  fingerprints?: Record<string, string>;
  /** A hash of the rest of the line. */
  checksum?: string;
};

export type EpisodeId = { item: string; tutor: string; judge: string | null; condition: Condition; repeat: number };

/** A line of results.jsonl. A later line replaces an earlier one, or with `amends`, adds to it. */
export type StoredResult = EpisodeId & { scorers: string[]; amends?: true; missing: Failure | null; fields: Fields };
