// node figure-ours.js RUN FIGURE [METHOD]: a run to a saved leaderboard. Prints its estimates.
import { momentsChart, momentsScores, saveFigure, summarize } from "tutorlab";

const [run, figure, method] = process.argv.slice(2);
const scores = momentsScores(await summarize(run, { detail: false, ...(method && { method, resamples: 2000 }) }));
await saveFigure(momentsChart(scores), figure);
console.log(JSON.stringify(scores.map(({ group, ...row }) => ({ ...row, mode: group.mode }))));
