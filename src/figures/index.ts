export { type DisplayTable, estimateTable } from "./estimate-table.js";
