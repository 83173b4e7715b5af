import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { explainFileError, InputError, type Place } from "./input-error.js";

const MAX_LINE_BYTES = 64 * 2 ** 20;
const NEWLINE = 0x0a;

/** One record, with its line number and the span of bytes that it fills. */
export type JsonLine = { value: unknown; line: number; offset: number; length: number };

export type JsonLinesOptions = {
  /** Pass over a last line that has no line ending, which is what a killed writer leaves. Default false. */
  skipUnfinished?: boolean;
};

/** Streams a JSON Lines file of any size, skipping blank lines. Throws an `InputError` with the line of a bad record. */
export async function* readJsonLines(path: string, options: JsonLinesOptions = {}): AsyncGenerator<JsonLine> {
  let pieces: Buffer[] = [];
  let length = 0;
  let offset = 0;
  let line = 1;
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        const piece = chunk.subarray(start, end);
        pieces.push(piece);
        length += piece.length;
        start = end;
        if (length > MAX_LINE_BYTES) throw new InputError("a line may hold at most 64 MiB", { path, line });
        if (piece.at(-1) !== NEWLINE) break;
        const value = parseLine(pieces.length === 1 ? piece : Buffer.concat(pieces), { path, line });
        if (value !== undefined) yield { value, line, offset, length };
        offset += length;
        line++;
        pieces = [];
        length = 0;
      }
    }
  } catch (error) {
    throw explainFileError(error, path);
  }
  const value = options.skipUnfinished ? undefined : parseLine(Buffer.concat(pieces), { path, line });
  if (value !== undefined) yield { value, line, offset, length };
}

function parseLine(bytes: Buffer, place: Place): unknown {
  // trim() also removes a byte-order mark.
  const text = decodeText(bytes, place).trim();
  if (text === "") return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`not valid JSON (${(error as Error).message}); each line must hold one whole record`, place);
  }
}

/** Bytes as text. Throws an `InputError` unless they are UTF-8. */
export function decodeText(bytes: Buffer, place: Place): string {
  if (!isUtf8(bytes)) throw new InputError("not UTF-8 text; save the file as UTF-8", place);
  return bytes.toString();
}
