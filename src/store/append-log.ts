import { appendFileSync, closeSync, existsSync, ftruncateSync, openSync, readSync, truncateSync } from "node:fs";
import { join } from "node:path";
import type { Prepared } from "../definition/benchmark.js";
import type { Fields } from "../definition/run.js";
import { explainFileError, InputError } from "../support/errors.js";
import { type JsonLine, type LineFilter, readJsonChunks } from "../support/json-lines.js";

export type Span = Pick<JsonLine, "offset" | "length">;

export type LogLine<Entry> = JsonLine & { value: Entry };
/** A test for each property that a log's lines must have. */
export type Shape = Record<string, (value: unknown) => boolean>;

export const isText = (value: unknown): boolean => typeof value === "string";

/** The whole lines of a log. Each must have the `required` shape, or a text property of that name. */
export async function* readLog<Entry>(
  path: string,
  required: Shape | (keyof Entry & string),
  mayMatter?: LineFilter,
): AsyncGenerator<LogLine<Entry>> {
  if (!existsSync(path)) return;
  const check = checkerOf<Entry>(path, required);
  for await (const records of readJsonChunks(path, { skipUnfinished: true, mayMatter })) {
    for (const record of records) yield check(record);
  }
}

/** Hands those lines to `visit`, which is quicker where there are many. */
export async function visitLog<Entry>(
  path: string,
  required: Shape | (keyof Entry & string),
  visit: (line: LogLine<Entry>) => void,
  mayMatter?: LineFilter,
): Promise<void> {
  if (!existsSync(path)) return;
  const check = checkerOf<Entry>(path, required);
  for await (const records of readJsonChunks(path, { skipUnfinished: true, mayMatter })) {
    for (const record of records) visit(check(record));
  }
}

function checkerOf<Entry>(path: string, required: Shape | string): (record: JsonLine) => LogLine<Entry> {
  const shape = Object.entries(typeof required === "string" ? { [required]: isText } : required);
  return (record) => {
    const { value, line } = record;
    for (const [name, fits] of shape) {
      if (fits((value as Fields | null)?.[name])) continue;
      throw new InputError(`the record has no "${name}"; the file was edited or damaged`, { path, line });
    }
    return record as LogLine<Entry>;
  };
}

/** A line that `readLog` gave earlier, from the open file. */
export function readSpan<Entry>(descriptor: number, { offset, length }: Span): Entry {
  const line = Buffer.allocUnsafe(length);
  readSync(descriptor, line, 0, length, offset);
  // trim() also removes a byte-order mark.
  return JSON.parse(line.toString().trim());
}

const MOST_QUEUED = 2 ** 16;

/** A JSON Lines file that only grows. */
export class AppendLog<Entry> {
  private queued = "";
  private queuedBytes = 0;

  private constructor(
    private readonly path: string,
    private readonly descriptor: number,
    private size: number,
  ) {}

  /** Hands every entry to `visit`, and drops the half line that a killed writer may have left. */
  static async open<Entry>(
    path: string,
    required: Shape | (keyof Entry & string),
    visit: (entry: Entry, span: Span) => void,
  ): Promise<AppendLog<Entry>> {
    let size = 0;
    await visitLog<Entry>(path, required, ({ value, offset, length }) => {
      visit(value, { offset, length });
      size = offset + length;
    });
    const descriptor = openSync(path, "a+");
    truncateSync(path, size);
    return new AppendLog(path, descriptor, size);
  }

  /** A log that does not exist yet. */
  static create<Entry>(path: string): AppendLog<Entry> {
    return new AppendLog(path, openSync(path, "ax+"), 0);
  }

  /** The line is with the operating system before this returns. */
  append(entry: Entry): Span {
    const span = this.queue(entry);
    this.flush();
    return span;
  }

  /** The line waits for others, or for `flush`, so that many cost one write. */
  queue(entry: Entry): Span {
    if (this.queuedBytes > MOST_QUEUED) this.flush();
    const line = `${JSON.stringify(entry)}\n`;
    const span = { offset: this.size + this.queuedBytes, length: Buffer.byteLength(line) };
    this.queued += line;
    this.queuedBytes += span.length;
    return span;
  }

  flush(): void {
    const { queued, queuedBytes } = this;
    if (queuedBytes === 0) return;
    this.queued = "";
    this.queuedBytes = 0;
    try {
      appendFileSync(this.descriptor, queued);
    } catch (error) {
      // A later line must not be joined to a half-written one.
      ftruncateSync(this.descriptor, this.size);
      throw explainFileError(error, this.path);
    }
    this.size += queuedBytes;
  }

  read(span: Span): Entry {
    this.flush();
    return readSpan(this.descriptor, span);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** The records of a benchmark's first stage, by item. `file` is the name that the benchmark gives them. */
export async function readRecords(folder: string, file: string): Promise<Map<string, Prepared>> {
  const records = new Map<string, Prepared>();
  for await (const { value } of readLog<Prepared>(join(folder, file), "id")) records.set(value.id, value);
  return records;
}

export async function addRecords(folder: string, file: string, records: Prepared[]): Promise<void> {
  if (records.length === 0) return;
  const log = await AppendLog.open<Prepared>(join(folder, file), "id", () => undefined);
  try {
    for (const record of records) log.append(record);
  } finally {
    log.close();
  }
}
