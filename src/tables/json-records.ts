import type { ColumnMatcher } from "./columns.js";
import { InputError, type Place } from "./input-error.js";
import { readJsonLines } from "./json-lines.js";
import type { RawTable } from "./table-row.js";

export async function readJsonLinesTable(path: string, matcher: ColumnMatcher): Promise<RawTable> {
  const read = recordReader(matcher);
  const records: RawTable["records"] = [];
  for await (const { value, line } of readJsonLines(path)) records.push(read(value, { path, line }));
  return { records };
}

export function readJsonArray(text: string, path: string, matcher: ColumnMatcher): RawTable {
  const advice = "a .json file holds one array of records; name a file with one record a line .jsonl";
  let array: unknown;
  try {
    array = JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split("\n").length;
    throw new InputError(`not valid JSON (${message.replace(/\s+/g, " ")}); ${advice}`, { path, line });
  }
  if (!Array.isArray(array)) throw new InputError(`not an array; ${advice}`, { path });
  const read = recordReader(matcher);
  return { records: array.map((value, index) => read(value, { path: `${path}, record ${index + 1}` })) };
}

function recordReader(matcher: ColumnMatcher): (value: unknown, place: Place) => RawTable["records"][number] {
  // Records nearly always share their keys, so the columns are located again only when the keys change.
  let last: { keys: string[]; positions: number[] } | undefined;
  return (value, place) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) {
      throw new InputError('a record must be an object, such as {"id": "a"}', place);
    }
    const keys = Object.keys(value);
    if (last?.keys.length !== keys.length || last.keys.some((key, position) => key !== keys[position])) {
      last = { keys, positions: matcher.locate(keys, place) };
    }
    const values = Object.values(value);
    return { values: last.positions.map((position) => values[position]), place };
  };
}
