import { isUtf8 } from "node:buffer";
import { open } from "node:fs/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { explainFileError } from "./errors.js";
import { checkLimit, decodeText, parseJson } from "./text-file.js";

const NEWLINE = 0x0a;
const REMEDY = "each line must hold one whole record; name an array .json";

/** One record, with its line number and the span of bytes that it fills. */
export type JsonLine = { value: unknown; line: number; offset: number; length: number };
export type LineFilter = (lines: Buffer) => boolean;

type LineOptions = {
  /** Passes over a last line that has no line ending, which is what a killed writer leaves. */
  skipUnfinished?: boolean;
  /** Sees the bytes of one or more whole lines, and those that it turns down are not parsed. */
  mayMatter?: LineFilter;
};

/** Streams a JSON Lines file of any size, skipping blank lines. Throws an `InputError` with the line of a bad record. */
export async function* readJsonLines(path: string, options?: LineOptions): AsyncGenerator<JsonLine> {
  for await (const records of readJsonChunks(path, options)) for (const record of records) yield record;
}

/** The same records, a mebibyte at a time, which spares a promise for each. Finish each chunk before the next. */
export async function* readJsonChunks(
  path: string,
  { skipUnfinished = false, mayMatter }: LineOptions = {},
): AsyncGenerator<Iterable<JsonLine>> {
  let [offset, line] = [0, 1];
  function* recordsIn(lines: Buffer): Generator<JsonLine> {
    const isWanted = mayMatter?.(lines) !== false;
    const isPlain = isWanted && isUtf8(lines) && !lines.includes(0);
    for (let start = 0, end = 0; start < lines.length; start = end, line++) {
      end = lines.indexOf(NEWLINE, start) + 1 || lines.length;
      if (!isWanted || mayMatter?.(lines.subarray(start, end)) === false) continue;
      const place = { path, line };
      const text = (
        isPlain ? lines.toString("utf8", start, end) : decodeText(lines.subarray(start, end), place)
      ).trim();
      if (text !== "")
        yield { value: parseJson(text, REMEDY, () => place), line, offset: offset + start, length: end - start };
    }
    offset += lines.length;
  }
  // The line that runs on from one chunk into the next.
  let pieces: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of utf8Chunks(path)) {
      const [first, last] = [chunk.indexOf(NEWLINE) + 1 || chunk.length, chunk.lastIndexOf(NEWLINE) + 1];
      pieces.push(Buffer.from(chunk.subarray(0, first)));
      length += first;
      checkLimit("line", length, { path, line });
      if (last === 0) continue;
      yield recordsIn(Buffer.concat(pieces));
      yield recordsIn(chunk.subarray(first, last));
      [pieces, length] = [[Buffer.from(chunk.subarray(last))], chunk.length - last];
    }
  } catch (error) {
    throw explainFileError(error, path);
  }
  if (!skipUnfinished) yield recordsIn(Buffer.concat(pieces));
}

/**
 * UTF-8 passes untouched, so that a record's offset is its place in the file. Each chunk overwrites the last, since new
 * buffers would set off a full garbage collection every few dozen mebibytes.
 */
export async function* utf8Chunks(path: string): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const [file, buffer] = [await open(path), Buffer.allocUnsafe(2 ** 20)];
  const next = async (): Promise<Buffer> => buffer.subarray(0, (await file.read(buffer)).bytesRead);
  try {
    for (let chunk = await next(); chunk.length > 0; chunk = await next()) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8");
      yield decoder.encoding === "utf-8" ? chunk : Buffer.from(decoder.decode(chunk, { stream: true }));
    }
  } finally {
    await file.close();
  }
}
