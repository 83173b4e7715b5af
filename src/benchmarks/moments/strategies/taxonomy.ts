export { MOMENT_STRATEGIES } from "../../../judging/codebooks/strategies.js";
