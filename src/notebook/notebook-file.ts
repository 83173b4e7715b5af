import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** One output of a cell, in Jupyter's notebook format 4. */
export type Output = {
  output_type: string;
  /** In a display, the content by MIME type. */
  data?: Record<string, unknown>;
  metadata?: object;
  execution_count?: number;
  /** In a stream, "stdout" or "stderr", and its text. */
  name?: string;
  text?: string;
};

/** One cell, in Jupyter's notebook format 4. */
export type Cell = {
  cell_type: string;
  id?: string;
  metadata: { tags?: string[] };
  source: string | string[];
  execution_count?: number | null;
  outputs?: Output[];
};

/** The contents of an `.ipynb` file. */
export type Notebook = { cells: Cell[]; metadata: object; nbformat: 4; nbformat_minor: number };

/** A cell's source as one string. */
export function sourceOf({ source }: Cell): string {
  return [source].flat().join("");
}

/** Reads a notebook, keeping fields that we do not use. Throws, naming the file, if it is not one. */
export async function readNotebook(path: string): Promise<Notebook> {
  const { z } = await import("zod");
  const cell = z.object({
    cell_type: z.string(),
    metadata: z.object({ tags: z.array(z.string()).optional() }),
    source: z.union([z.string(), z.array(z.string())]),
  });
  const schema = z.object({ cells: z.array(cell), nbformat: z.literal(4) });
  try {
    const notebook = JSON.parse(new TextDecoder().decode(await readFile(path)));
    const { error } = schema.safeParse(notebook);
    if (error) throw new Error(`it is not in Jupyter's format 4.\n${z.prettifyError(error)}`);
    return notebook;
  } catch (cause) {
    throw new Error(`Cannot read the notebook ${path}: ${(cause as Error).message}`, { cause });
  }
}

/** Writes a notebook with Jupyter's indentation, making its folder if need be. */
export async function writeNotebook(notebook: Notebook, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `${JSON.stringify(notebook, null, 1)}\n`);
}
