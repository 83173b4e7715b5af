// Times `tutorlab --help` beside an empty Node process, alternating them. Run after `npm run build`.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { median } from "simple-statistics";

const commands = {
  "node -e 0": ["-e", "0"],
  "tutorlab --help": [fileURLToPath(new URL("../dist/cli/main.js", import.meta.url)), "--help"],
};
const rounds = Array.from({ length: 40 }, () =>
  Object.values(commands).map((args) => {
    const started = performance.now();
    execFileSync(process.execPath, args);
    return performance.now() - started;
  }),
);
const [bare, help] = [0, 1].map((column) => median(rounds.map((round) => round[column])));
console.log(`node -e 0: ${bare.toFixed(0)} ms; tutorlab --help: ${help.toFixed(0)} ms (${(help / bare).toFixed(1)}x)`);
