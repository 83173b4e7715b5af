import { basename, extname } from "node:path";
import type { Place } from "../../support/errors.js";
import type { OtherColumns } from "../tables/other-columns.js";
import type { TableRow } from "../tables/table-row.js";
import type { Conversation, LeftOutReason, Role } from "./conversation.js";

/** One message, caption or row, as its file has it. */
export type Message = {
  speaker: string;
  text: string;
  /** Only where the layout says, as Eedi's does. Otherwise the speaker's name decides. */
  role?: Role;
  otherColumns?: OtherColumns;
  row?: TableRow;
};

/** What each layout's reader gives: a conversation before its tutor is found and its messages are joined into turns. */
export type Transcript = Pick<Conversation, "id" | "replies" | "cluster" | "otherColumns" | "leftOut"> & {
  messages: Message[];
  /** The values of the fields that the caller asked for, such as `answer`. */
  fields: Partial<Record<string, string>>;
  /** Whether a table's rows had to be put in order. */
  isReordered?: boolean;
  /** The published data set that it belongs to, with its record there. */
  published?: { name: "bridge" | "mathdial" | "mathtutorbench"; record: unknown };
  place: Place;
};

export const stemOf = (path: string): string => basename(path, extname(path));

export function leaveOut({ leftOut }: Pick<Transcript, "leftOut">, reason: LeftOutReason, count: number = 1): void {
  if (count > 0) leftOut[reason] = (leftOut[reason] ?? 0) + count;
}
