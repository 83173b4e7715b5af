// Lets tslab name the type that `toArquero` returns.
export type { ColumnTable } from "arquero";
export { type ExportOptions, saveTable, type TableSource, toArquero, toDanfo } from "../sharing/export.js";
export type { ReportOptions } from "../sharing/report.js";
export { initStudy } from "./init.js";
export { installKernels, type KernelName } from "./kernels.js";
export type { Notebook } from "./notebook-file.js";
export { type Regenerated, type RegenerateOptions, regenerate } from "./regenerate.js";
export { requireData } from "./require-data.js";
export { type NotebookOptions, runNotebook } from "./run-notebook.js";
export { type ShowOptions, show } from "./show.js";
