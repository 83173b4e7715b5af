// Wall seconds and peak MiB of each command on a TutorMoments run of 7 tutors x 2 modes, played against a mock endpoint.
// Usage: node bench/commands.js [moments; the paper has 520] [folder to keep the run in]
import { existsSync } from "node:fs";
import { join } from "node:path";
import { here, measureTutorlab, paperCast, scratch, startEndpoint, writeMoments } from "./calls/support.js";

const [moments = 520, out = join(scratch, "run")] = process.argv.slice(2);
const endpoint = await startEndpoint();
const study = [
  "run",
  "moments",
  "--out",
  out,
  "--data",
  writeMoments(Number(moments), { turns: 60 }),
  ...paperCast(endpoint.model),
];
const to = (name) => ["--out", join(scratch, name)];
const notebook = (name) => [
  ...["notebook", "run", here(`../../notebooks/${name}.ipynb`), ...to(`${name}.ipynb`)],
  ...["--param", `run=${out}`, ...(name === "tour" ? [] : ["--param", `figures=${scratch}`])],
];

const COMMANDS = {
  ...(!existsSync(out) && { run: [...study, "--concurrency", 64] }),
  "run, finished": study,
  "run --dry-run, one more tutor": [...study, "--tutor", "openai:gpt-5.5", "--dry-run"],
  summary: ["summary", out],
  "summary --json": ["summary", out, "--json"],
  compare: ["compare", out],
  power: ["power", out],
  usage: ["usage", out],
  verify: ["verify", out],
  "export, estimates as LaTeX": ["export", out, ...to("scores.tex")],
  "export, rows as CSV": ["export", out, "--table", "rows", ...to("rows.csv")],
  "export --without-text": ["export", out, "--without-text", ...to("copy")],
  report: ["report", out, ...to("report.html")],
  "label-sheet": ["label-sheet", out, ...to("sheet.csv")],
  judges: ["judges", out],
  ...Object.fromEntries(
    ["tour", "moments", "strategies", "judges"].map((name) => [`notebook run ${name}`, notebook(name)]),
  ),
  "rejudge --scorer blind": [
    "rejudge",
    out,
    "--judge",
    endpoint.model("other"),
    "--scorer",
    "blind",
    ...to("again"),
    "--concurrency",
    64,
  ],
};

for (const [name, args] of Object.entries(COMMANDS)) {
  const used = await measureTutorlab(...args).catch((error) => error.message);
  console.log(name.padEnd(32), used);
}
process.exit();
