import { existsSync } from "node:fs";
import { toCsv } from "../data/write-table.js";
import { conditionKeys } from "../definition/run.js";
import { writeOutput } from "../store/outputs.js";
import { sampleItems } from "../store/plan.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { compareText, hashOf } from "../support/hash.js";
import { allCases, type JudgedRun, type PlacedCase, questionKey, verdictKey } from "./cases.js";

/** One question for a rater. With `rater` and `label` added, it is a `Label`. */
export type LabelTask = {
  case: string;
  verdict: string;
  material: string;
  /** Paths within the run folder. */
  images: string[];
  question: string;
  choices: readonly string[];
};

/** Every question about a random sample of episodes. They come in random order, so any first part is a sample too. */
export function drawTasks(run: JudgedRun, { size, seed }: { size: number; seed: number }): LabelTask[] {
  const columns = ["tutor", ...conditionKeys(run.manifest)];
  const episodes = [...groupBy(allCases(run), ({ episode }) => episode)].map(([id, cases]) => ({ id, cases }));
  const stratumOf = ({ cases }: { cases: PlacedCase[] }): string =>
    JSON.stringify(columns.map((column) => cases[0]?.row[column]));
  const drawn = sampleItems(episodes, { limit: size, seed, stratumOf })
    .map(({ id, cases }) => ({ cases, position: hashOf(["order", seed, id]) }))
    .sort((left, right) => compareText(left.position, right.position));
  const tasks = new Map<string, LabelTask>();
  for (const found of drawn.flatMap(({ cases }) => cases)) {
    const { material, images = [] } = found.show();
    for (const verdict of found.verdicts) {
      const { name, question, choices } = verdict;
      tasks.set(verdictKey(found, verdict), { case: found.id, verdict: name, material, images, question, choices });
    }
  }
  return [...tasks.values()];
}

/** Each question once. One that several cases share names them all, since only a sampled case may take its label. */
export function askOnce(run: JudgedRun, tasks: readonly LabelTask[]): LabelTask[] {
  const questions = new Map(
    allCases(run).flatMap((found) => found.verdicts.map((own) => [verdictKey(found, own), questionKey(found, own)])),
  );
  const alike = groupBy(tasks, ({ case: id, verdict: name }) => questions.get(verdictKey({ id }, { name })));
  return [...alike.values()].map((own) => ({ ...(own[0] as LabelTask), case: own.map((task) => task.case).join(" ") }));
}

/** Excel splits a cell of more than 32,767 characters across rows. */
const LONGEST_CELL = 32_000;

export async function writeSheet(tasks: readonly LabelTask[], path: string): Promise<void> {
  if (!/\.csv$/i.test(path)) throw new InputError("the sheet's name must end in .csv", { path });
  if (existsSync(path)) throw new InputError("this file exists, and may hold labels; choose another name", { path });
  const hasImages = tasks.some(({ images }) => images.length > 0);
  const rows = tasks.map(({ material, images, question, choices, ...identity }) => ({
    ...identity,
    material: material.length > LONGEST_CELL ? `[start left out]\n${material.slice(-LONGEST_CELL)}` : material,
    ...(hasImages && { images: images.join("\n") }),
    question,
    choices: choices.join(" / "),
    label: "",
    rater: "",
  }));
  // Without the byte-order mark, Excel garbles all but ASCII.
  await writeOutput(path, ["\uFEFF", ...(await toCsv(rows))], "sheet");
}
