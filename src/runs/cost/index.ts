export { type Usage, usage } from "./usage.js";
