import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { foldId, simplify } from "../../data/tables/columns.js";
import { withOtherColumns } from "../../data/tables/other-columns.js";
import { readTable, type TableRow } from "../../data/tables/read-table.js";
import type { LoadOptions } from "../../definition/benchmark.js";
import type { Image } from "../../models/model.js";
import { type ImageSource, imageOf, readImage } from "../../store/images.js";
import { groupBy } from "../../support/collections.js";
import { asInputError, describePlace, InputError } from "../../support/errors.js";
import { filesIn, isFolder } from "../../support/folders.js";
import { hashOf } from "../../support/hash.js";
import { checkOptions } from "../../support/options.js";
import { packageFile } from "../../support/package-file.js";
import { validate } from "../../support/validate.js";
import { type ReadTag, RUBRIC_COLUMNS, readRubric, tagReader } from "./tasks/rubric.js";
import type { RubricTask, UseCase } from "./tasks/task.js";

const spellings = (number: number, ...names: string[]): string[] => [
  ...names,
  `${number}`,
  `uc ${number}`,
  ...["", "text", "multimodal"].map((modality) => `use case ${number} ${modality}`),
];
export const USE_CASES: Record<UseCase, string[]> = {
  adaptive: spellings(1, "adaptive explanation", "explanation"),
  assessment: spellings(2, "assessment and feedback", "feedback"),
  active_learning: spellings(3, "hint", "hints"),
};

/**
 * Reads TutorBench tasks from the release's folder, or from Parquet, JSON Lines, CSV or xlsx; see docs/benchmarks/tutorbench.md.
 * With no path, reads the starter tasks. A task that cannot be used goes to `onSkip`, and without it throws an
 * `InputError`, as a file that cannot be read always does.
 */
export async function readRubricTasks(
  path: string = packageFile("data/starter/tutorbench.csv"),
  options: LoadOptions = {},
): Promise<RubricTask[]> {
  checkOptions(options, ["onSkip", "onLeftOut", "settings"]);
  const { onSkip } = options;
  const readTag = tagReader();
  const tasks: RubricTask[] = [];
  let lastId = "";
  const idOf = ({ row }: TaskRow): string => {
    // Merged cells, and teachers, give a task's id on its first row only.
    lastId = row.cells.id || (row.cells.rubrics === "" && lastId) || row.filled("id");
    // A criterion under "Slope" must not be lost to the task "slope".
    return row.cells.rubrics === "" ? foldId(lastId) : lastId;
  };
  for (const [key, rows] of groupBy(await readTaskRows(path), idOf)) {
    const id = rows[0]?.row.cells.id || key;
    try {
      tasks.push(await toTask(id, rows, readTag));
    } catch (error) {
      const { message } = asInputError(error);
      if (!onSkip) throw new InputError(`task ${id}: ${message}`);
      onSkip(id, message);
    }
  }
  return tasks;
}

async function toTask(id: string, taskRows: TaskRow[], readTag: ReadTag): Promise<RubricTask> {
  const [first, second] = taskRows as [TaskRow, TaskRow?];
  const refuse = (fault: string): never => {
    throw new InputError(fault, first.row.place);
  };
  if (second && taskRows.some(({ row }) => row.cells.rubrics)) {
    refuse(`the id is used again at ${describePlace(second.row.place)}; give each task its own`);
  }
  const text = (column: TaskColumn): string => {
    const { row } = rowWith(column, taskRows);
    const cell = column === "student" ? row.undated(column) : row.cells[column];
    // Text of several lines may be code, whose first line keeps its indentation.
    return cell.trim().includes("\n") ? cell.replaceAll("\r\n", "\n") : cell.trim();
  };
  const useCase =
    rowWith("use case", taskRows).row.choice("use case", USE_CASES) ??
    refuse(`"use case" is empty; use ${Object.keys(USE_CASES).join(", ")}`);
  const [prompt, explanation, followUp] = [text("prompt"), text("explanation"), text("student")];
  const image = await rowWith("image", taskRows).image();
  if (!image && (simplify(text("use case")).endsWith("multimodal") || text("image url"))) {
    refuse('its image is absent; put the file beside the tasks and name it under "image"');
  }
  if (!prompt && !image) refuse('"prompt" is empty; fill it in');
  if (useCase === "adaptive" && !explanation) refuse('an adaptive task needs the earlier "explanation"');
  if (!followUp && (useCase === "adaptive" || !image))
    refuse('"student" is empty; give the student\'s question or work');
  return {
    id,
    problem: text("problem id") || problemOf(prompt, image),
    useCase,
    subject: readTag("subject", text("subject")),
    bloom: readTag("bloom", text("bloom")),
    prompt,
    image,
    explanation,
    followUp,
    criteria: readRubric(
      taskRows.map(({ row }) => row),
      readTag,
    ),
    ...withOtherColumns(...taskRows.map(({ row }) => row.others)),
  };
}

/** The row that gives a task's value in a column. Its other rows may repeat the value or leave it blank. */
function rowWith(column: TaskColumn, taskRows: TaskRow[]): TaskRow {
  const valueIn = ({ row }: TaskRow): string => foldId(row.cells[column].trim());
  const filled = taskRows.filter(valueIn);
  const first = filled[0] ?? (taskRows[0] as TaskRow);
  const other = filled.slice(1).find((taskRow) => valueIn(taskRow) !== valueIn(first));
  if (!other) return first;
  const fault = `"${column}" differs from the task's earlier row; make them agree, or give this task its own id`;
  throw new InputError(fault, other.row.place);
}

/** Line breaks and curly quotes do not make another problem. The image is part of the problem, since a prompt may only point at it. */
function problemOf(prompt: string, image: Image | null): string {
  const wording = prompt.normalize().trim().replace(/\s+/g, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  return hashOf([wording, image]).slice(0, 12);
}

const PARQUET = /\.parquet$/i;

const prose = { optional: true, keepSpaces: true };
const COLUMNS = {
  id: { aliases: ["task id", "task"] },
  "use case": { aliases: ["batch"] },
  prompt: { ...prose, aliases: ["problem", "question"] },
  explanation: { ...prose, aliases: ["initial explanation", "uc1 initial explanation"] },
  student: { ...prose, aliases: ["student work", "follow up", "follow up prompt"] },
  image: { optional: true, aliases: ["image file", "image path", "images", "picture", "photo"] },
  "image url": { optional: true },
  subject: { optional: true },
  bloom: { optional: true, aliases: ["bloom level", "bloom taxonomy"] },
  "problem id": { optional: true },
  ...RUBRIC_COLUMNS,
};

export type TaskColumn = keyof typeof COLUMNS;

/** A row of a file of tasks. `image` throws an `InputError` if the row has one that cannot be used. */
export type TaskRow = { row: TableRow<TaskColumn>; image(): Promise<Image | null> };

const embeddedImage = z.object({ bytes: z.base64().nullish(), path: z.string().nullish() });

/** The rows of one file, or of the Parquet files in a folder. */
export async function readTaskRows(path: string): Promise<TaskRow[]> {
  if (PARQUET.test(path)) return readParquetRows(path);
  if (!isFolder(path)) {
    const rows = await readTable(path, { columns: COLUMNS, others: true });
    return rows.map((row) => ({ row, image: () => imageInCell(row, path) }));
  }
  const files = [path, join(path, "data")].filter(isFolder).flatMap((folder) => filesIn(folder, PARQUET));
  if (files.length === 0) throw new InputError("no .parquet file here; name the file of tasks itself", { path });
  const rows: TaskRow[][] = [];
  for (const file of files.sort()) rows.push(await readParquetRows(file));
  return rows.flat();
}

async function readParquetRows(path: string): Promise<TaskRow[]> {
  const { readParquet } = await import("../../data/parquet/parquet.js");
  const { rows, embedded } = await readParquet(path, COLUMNS);
  const source: ImageSource = {
    path,
    async *read(): AsyncGenerator<Buffer> {
      for await (const part of embedded("image")) if ("value" in part) yield part.value;
    },
  };
  const stored: (Image | InputError | undefined)[] = [];
  const byRow: typeof stored = [];
  for await (const part of embedded("image")) {
    if ("rows" in part) for (const number of part.rows) byRow.push(number === null ? undefined : stored[number]);
    else stored.push(part.value.length > 0 ? imageOrFault(part.value, source) : undefined);
  }
  return rows.map((row, index) => ({
    row,
    async image(): Promise<Image | null> {
      const image = byRow[index];
      if (image instanceof InputError) throw new InputError(image.message, row.place);
      return image ?? imageInCell(row, path);
    },
  }));
}

function imageOrFault(bytes: Buffer, source: ImageSource): Image | InputError {
  try {
    return imageOf(bytes, source);
  } catch (error) {
    return asInputError(error);
  }
}

/** A cell names a file beside the table, or holds the release's `{bytes, path}` with the bytes in Base64. */
async function imageInCell(row: TaskRow["row"], table: string): Promise<Image | null> {
  const { cells, place } = row;
  const { bytes, path } = /^\{".*\}$/s.test(cells.image)
    ? validate(row.json("image"), embeddedImage, place)
    : { bytes: null, path: cells.image };
  if (bytes) {
    const decoded = Buffer.from(bytes, "base64");
    return imageOf(decoded, { path: table, read: () => [decoded] }, place);
  }
  if (!path) return null;
  if (/^https?:/i.test(path)) throw new InputError("images are not fetched; save it beside the tasks", place);
  const file = resolve(dirname(table), path.replaceAll("\\", "/"));
  const route = relative(dirname(table), file);
  // Someone else's tasks must not send the user's other pictures to a provider.
  if (route.startsWith(`..${sep}`) || isAbsolute(route)) {
    throw new InputError(`the image ${path} is outside the folder of the tasks; move it there`, place);
  }
  return readImage(join(dirname(table), route));
}
