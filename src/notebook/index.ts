export { installKernels, type KernelName } from "./kernels.js";
export type { Notebook } from "./notebook-file.js";
export { type NotebookOptions, runNotebook } from "./run-notebook.js";
export { show } from "./show.js";
