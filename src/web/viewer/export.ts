// Writes the viewer as a folder that opens with no server. browser/exported.ts reads it.
import { cp, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Section } from "../../definition/display.js";
import { runFile } from "../../store/files.js";
import { ImageStore } from "../../store/images.js";
import { groupBy } from "../../support/collections.js";
import { hashOf } from "../../support/hash.js";
import { packageFile } from "../../support/package-file.js";
import { writeFolder } from "../../support/write-whole.js";
import { resolveViewed, type ShowOptions } from "./app.js";
import type { Catalog, ExportedIndex, ExportedPart, ExportedTable, Selection } from "./browser/catalog.js";
import type { FigureTable } from "./replies.js";
import { readCatalog } from "./run-catalog.js";

/** Options of `exportViewer`. */
export type ExportViewerOptions = ShowOptions & {
  /** A new or empty folder. */
  out: string;
};

const ITEMS_IN_A_PART = 10;

const ASSETS = {
  "viewer.js": "dist/bundle/exported-viewer.js",
  "style.css": "src/web/browser/style.css",
  "viewer.css": "src/web/viewer/browser/viewer.css",
  "katex.css": "dist/bundle/katex/katex.min.css",
  fonts: "dist/bundle/katex/fonts",
  "LICENSES.txt": "dist/bundle/LICENSES.txt",
};

const PAGE = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; font-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'">
<title>tutorlab</title>
${["style", "katex", "viewer"].map((name) => `<link rel="stylesheet" href="assets/${name}.css">`).join("\n")}
<script defer src="assets/viewer.js"></script>
</head>
<body><p>If this stays, unpack the whole folder and allow JavaScript.</p></body>
</html>
`;

export async function writeViewer(folders: string | readonly string[], options: ExportViewerOptions): Promise<string> {
  const viewed = await resolveViewed(folders, options);
  await writeFolder(options.out, async (out) => {
    const catalog = await readCatalog(viewed, { version: "exported" });
    const imageFolder = runFile(out, "images");
    for (const folder of [join(out, "data"), imageFolder]) await mkdir(folder);
    for (const [name, file] of Object.entries(ASSETS))
      await cp(packageFile(file), join(out, "assets", name), { recursive: true });
    await writeFile(join(out, "index.html"), PAGE);
    const write = (name: string, data: ExportedIndex | ExportedTable | ExportedPart): Promise<void> => {
      const json = JSON.stringify(data, (_, value) =>
        ArrayBuffer.isView(value) ? Array.from(value as Int32Array) : value,
      );
      return writeFile(join(out, "data", `${name}.js`), `receive("${name}", ${JSON.stringify(json)});\n`);
    };
    const copied = new Set<string>();
    const copyImages = async (sections: Section[]): Promise<void> => {
      for (const block of sections.flatMap(({ blocks }) => blocks)) {
        if (block.kind !== "image" || copied.has(block.file)) continue;
        copied.add(block.file);
        const readings = viewed.sources.map(({ folder }) => new ImageStore(folder).read(block));
        const { bytes } = await Promise.any(readings).catch(({ errors }) => Promise.reject(errors[0]));
        await writeFile(join(imageFolder, block.file), bytes);
      }
    };

    const all = Array.from({ length: catalog.starts.length - 1 }, (_, at) => at);
    const items = [...groupBy(all, catalog.itemOf)];
    const episodes: ExportedIndex["episodes"] = [];
    for (let part = 0; part * ITEMS_IN_A_PART < items.length; part++) {
      const data: ExportedPart = { shared: [], shown: {} };
      for (const [item, own] of items.slice(part * ITEMS_IN_A_PART, (part + 1) * ITEMS_IN_A_PART)) {
        data.shared.push([item, await catalog.shared(own[0] as number)]);
        for (const at of own) {
          data.shown[at] = await catalog.shown(at);
          episodes[at] = { ...catalog.listed(at), item, id: catalog.idOf(at), name: catalog.nameOf(at), part };
        }
      }
      await copyImages([
        ...data.shared.flatMap(([, own]) => own),
        ...Object.values(data.shown).flatMap(({ sections }) => sections),
      ]);
      await write(`part-${part}`, data);
    }
    const { header, starts, facets, sortable, partners, priorities } = catalog;
    const columns = Object.fromEntries(sortable.map((name) => [name, catalog.column(name)]));
    await write("index", { header, starts, facets, sortable, partners, priorities, episodes, columns });
    const { breakdowns } = (await catalog.table("")) as FigureTable;
    for (const [place, [name]] of breakdowns.entries()) await write(`table-${place}`, await tableOf(catalog, name));
  });
  return join(options.out, "index.html");
}

/** Estimates that score episodes alike share their scores, so that the size does not grow with tutors squared. */
async function tableOf(catalog: Catalog, breakdown: string): Promise<ExportedTable> {
  const table = (await catalog.table(breakdown)) as FigureTable;
  const ids = table.rows.flatMap(({ figures }) => figures.flatMap((figure) => figure?.id ?? []));
  const exported: ExportedTable = { table, selections: {}, scores: [] };
  const places = new Map<string, number>();
  for (const estimate of ["", ...ids]) {
    const { scores, ...selection } = (await catalog.select({ breakdown, estimate })) as Selection;
    const key = hashOf([scores.name, String(scores.values), String(scores.pers)]);
    if (!places.has(key)) places.set(key, exported.scores.push(scores) - 1);
    exported.selections[estimate] = { ...selection, scores: places.get(key) as number };
  }
  return exported;
}
