import { Command } from "commander";
import type { CommandSetup } from "./command.js";

/** Each command's line of help, with its setup or its own commands. */
type Commands = { [name: string]: [description: string, (() => Promise<CommandSetup>) | Commands] };

const MODULES = {
  analysis: () => import("./analysis.js"),
  cost: () => import("./cost.js"),
  data: () => import("./data.js"),
  judging: () => import("./judging.js"),
  mrbench: () => import("./mrbench.js"),
  notebook: () => import("./notebook.js"),
  pages: () => import("./pages.js"),
  run: () => import("./run.js"),
  sharing: () => import("./sharing.js"),
  study: () => import("./study.js"),
};
type Modules = typeof MODULES;

/** A command's setup, whose module is loaded only when it is asked for. */
function from<Name extends keyof Modules>(
  module: Name,
  setup: keyof Awaited<ReturnType<Modules[Name]>>,
): () => Promise<CommandSetup> {
  return async () => Reflect.get(await MODULES[module](), setup);
}

const COMMANDS: Commands = {
  run: ["run a benchmark, or resume or extend a run", from("run", "runCommand")],
  rejudge: ["score a run with another judge or scorer", from("run", "rejudgeCommand")],
  worker: ["make calls for the runs on a queue, with this machine's keys and endpoints", from("run", "workerCommand")],
  summary: ["print the estimates of runs or tables, with their intervals", from("analysis", "summaryCommand")],
  compare: ["print paired differences, tests and ranks", from("analysis", "compareCommand")],
  check: ["fail a build if new results are worse than their base", from("analysis", "checkCommand")],
  power: ["print how many items it takes to detect a difference, from a pilot run", from("analysis", "powerCommand")],
  usage: ["print a run's calls, tokens and cost", from("cost", "usageCommand")],
  view: ["read a run's estimates and the episodes behind them in a browser", from("pages", "viewCommand")],
  label: ["let people label a blind random sample of a run in a browser", from("pages", "labelCommand")],
  judges: ["check a run's judges against each other and against people", from("judging", "judgesCommand")],
  "label-sheet": [
    "write a random sample of a run as a blind CSV file for people to label",
    from("judging", "labelSheetCommand"),
  ],
  mrbench: [
    "compare human and model tutors by MRBench's human labels, with no model call",
    from("mrbench", "compareCommand"),
  ],
  "test-judge": ["measure a judge's agreement with MRBench's human labels", from("mrbench", "testJudgeCommand")],
  study: [
    "have people teach on the traces of an Int-Bench run",
    {
      create: ["design a balanced study from a run", from("study", "createCommand")],
      serve: [
        "serve the study to participants; it can be stopped and started at any time",
        from("study", "serveCommand"),
      ],
      status: ["print who has got how far", from("study", "statusCommand")],
      exclude: ["set a participant aside and offer their place again", from("study", "excludeCommand")],
      score: ["put participants' messages through the run's student and judges", from("study", "scoreCommand")],
      export: ["write trials and survey answers as CSV, under pseudonyms", from("study", "exportCommand")],
    },
  ],
  import: ["turn another tool's results into a run", from("sharing", "importCommand")],
  verify: [
    "recompute a run from its raw replies, and name whatever was edited or lost",
    from("sharing", "verifyCommand"),
  ],
  export: [
    "write a run's results as a table or a figure, or copy the run without its text",
    from("sharing", "exportCommand"),
  ],
  report: ["write one HTML file with a run's methods, figures and tables", from("sharing", "reportCommand")],
  data: [
    "download public data sets, or build your own",
    {
      pull: ["download and verify a data set, and print its folder", from("data", "pullCommand")],
      build: ["cut lessons into moments, by teachers' labels if you have them", from("data", "buildCommand")],
      list: ["list the data sets, and where the downloaded ones are", from("data", "listCommand")],
    },
  ],
  init: ["start a study folder with the notebooks; never overwrites", from("notebook", "initCommand")],
  regenerate: [
    "verify a study's runs, execute its notebooks as they were last saved and write its reports",
    from("notebook", "regenerateCommand"),
  ],
  notebook: [
    "run notebooks, or register their kernels",
    {
      run: ["execute notebooks, with no need for Python or Jupyter", from("notebook", "runCommand")],
      install: ["register the Deno and tslab kernels with Jupyter and VS Code", from("notebook", "installCommand")],
    },
  ],
};

/** The program for these words. Only the command that they name is loaded, which keeps --help quick. */
export async function createProgram(words: string[]): Promise<Command> {
  const program = new Command("tutorlab")
    .description("Measure whether an AI tutor helps at the right time and by the right amount.")
    .configureHelp({ subcommandTerm: (command) => command.name() });
  await addCommands(program, COMMANDS, words);
  return program;
}

async function addCommands(parent: Command, commands: Commands, words: string[]): Promise<void> {
  const [named, ...rest] = words.slice(words.findIndex((word) => word !== "help" && word !== "--"));
  for (const [name, [description, contents]] of Object.entries(commands)) {
    const command = parent.command(name).description(description);
    if (name !== named) continue;
    if (typeof contents === "function") await (await contents())(command, rest);
    else await addCommands(command, contents, rest);
  }
}
