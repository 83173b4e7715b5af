import { z } from "zod";
import { foldId } from "../../../data/tables/columns.js";
import { readTable } from "../../../data/tables/read-table.js";
import { promptFor } from "../../../definition/prompts.js";
import type { Fields } from "../../../definition/run.js";
import { YES_OR_NO } from "../../../definition/verdicts.js";
import { reasonColumn } from "../../../judging/codebooks/dimensions.js";
import { InputError } from "../../../support/errors.js";
import type { Codebook } from "./codebook.js";
import { renderDialogue, sharedLength } from "./dialogue.js";

/** Something that a turn may do. `desirable` is absent for a code that only describes. */
export type Code = { code: string; definition: string; desirable?: boolean };

const COLUMNS = {
  code: { aliases: ["code name", "name", "label", "category"], anyHeading: true },
  definition: { aliases: ["code definition", "description", "meaning"], anyHeading: true },
  example: { aliases: ["examples"], optional: true },
  desirable: { aliases: ["desired", "wanted"], optional: true },
};

/** Reads a user's table of codes. Throws an `InputError` for an empty cell or a code that is there twice. */
export async function readCodes(path: string): Promise<Code[]> {
  const seen = new Set<string>();
  return (await readTable(path, { columns: COLUMNS })).map((row) => {
    // NA is a common name for a code.
    const code = row.undated("code") || String(row.stored("code") ?? "").trim() || row.filled("code");
    if (seen.has(foldId(code))) throw new InputError(`the code "${code}" is there twice; keep one`, row.place);
    seen.add(foldId(code));
    const { example } = row.cells;
    const definition = row.filled("definition") + (example && `\nFor example: ${example}`);
    const desirable = row.yesNo("desirable");
    return { code, definition, ...(desirable !== null && { desirable }) };
  });
}

const answer = z.object({ reason: z.string(), verdict: z.enum(YES_OR_NO) });
/** A code may be any text, which providers do not all take as the name of a property. */
const keyAt = (position: number): string => `code_${position + 1}`;

/** Asks in one call which of the codes a turn fits. Each code's column and metric is its name after `prefix`. */
export function codebookOf(codes: readonly Code[], prefix: string): Codebook {
  const listed = codes.map(({ code, definition }, at) => `${keyAt(at)}, ${JSON.stringify(code)}: ${definition}`);
  return {
    questions: codes.map(({ code, definition, desirable }) => ({
      name: prefix + code,
      heading: code,
      question: `Does the tutor's reply fit "${code}"? Definition: ${definition}`,
      choices: YES_OR_NO,
      ...(desirable === false && { faults: { yes: { fault: code, weight: 3 } } }),
    })),
    metrics: codes.map(({ code, desirable }) => ({
      name: prefix + code,
      value: prefix + code,
      equals: "yes",
      ...(desirable === false && { better: "lower" }),
    })),
    async judge(turn, episode): Promise<Fields> {
      const history = renderDialogue(turn);
      const response = JSON.stringify(turn.reply);
      const messages = promptFor(episode, "codes", { codes: listed.join("\n"), history, response });
      const schema = z.object(Object.fromEntries(codes.map((_, at) => [keyAt(at), answer])));
      const cachePrefix = sharedLength(messages, history);
      const answers = await episode.attempt(() =>
        episode.ask({ role: "judge", step: "codes", messages, schema, cachePrefix }),
      );
      const columns = codes.flatMap(({ code }, at) => [
        [prefix + code, answers?.[keyAt(at)]?.verdict],
        [reasonColumn(prefix + code), answers?.[keyAt(at)]?.reason],
      ]);
      return Object.fromEntries(columns);
    },
  };
}
