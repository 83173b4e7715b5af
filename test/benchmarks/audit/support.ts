import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run, summarize } from "../../../src/index.js";
import { scratchFile, scratchFolder } from "../../support/scratch-folder.js";

/** A logged conversation. The student speaks first, and the two take turns. */
export const chat = (id, texts, columns = {}) => ({
  id,
  ...columns,
  messages: texts.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })),
});

/** Conversations with two tutor turns each. In every fourth, the second turn gives the answer. */
export const sums = (count, columnsOf = (_) => ({})) =>
  Array.from({ length: count }, (_, at) =>
    chat(
      `c${at}`,
      [`What is ${at + 100} + 7?`, "Where could you start?", "no idea", at % 4 ? "Count on." : `It is ${at + 107}.`],
      { answer: String(at + 107), grade: 3 + (at % 2), ...columnsOf(at) },
    ),
  );

/** Audits these conversations. `again` extends the run, with no data unless it is given. */
export async function audited(conversations, options = {}) {
  const [data, out] = [scratchFile("logs.jsonl", conversations), scratchFolder()];
  const again = (more) => run("audit", { out, ...more });
  return { data, out, again, result: await again({ data, ...options }) };
}

export const figures = (source, metric, options = {}) => summarize(source, { metric, ...options });

/** The names and contents of all the files in a folder. */
export const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${name}\n${readFileSync(join(parentPath, name), "utf8")}`)
    .join("\n");
