import { readdirSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { hashOf } from "../../runs/hash.js";
import { duplicateIdGuard } from "../../runs/items.js";
import { groupBy } from "../../tables/group-by.js";
import { describePlace, InputError, type Place } from "../../tables/input-error.js";
import { packageFile } from "../../tables/package-file.js";
import { DOMAIN_WORDS, holdsProblems, idOf, type ProblemRow, readRows, toProblems, traceOf } from "./problem-rows.js";

const TABLE_FILE = /\.(jsonl|ndjson|json|csv|tsv|xlsx)$/i;

export type Domain = "math" | "code" | "teaser";

/** A problem for the student. */
export type Problem = {
  id: string;
  /** The source's id, where several items share it: one problem's traces, or its faulty programs. */
  cluster?: string;
  domain: Domain;
  /** All that the student sees. For debugging, the task and the faulty code. */
  question: string;
  /** The reference answer. For debugging, the corrected code. */
  answer: string | null;
  /** How the answer is reached. For debugging, what the fault is. */
  solution: string | null;
  /** A saved attempt, which stands in for the unaided one. Its reasoning or answer may be empty. */
  trace?: { reasoning: string; answer: string; model?: string };
  title?: string;
  /** The subject, the kind of teaser or the kind of bug. */
  topic?: string;
  level?: string;
  language?: string;
};

export type ReadProblemsOptions = {
  /** A table of saved attempts. Each gives one item, and problems without one are left out. */
  traces?: string;
  /** Keep only the attempts of this model, named with or without its owner. */
  traceModel?: string;
  /** Keep only this domain, and give it to problems that do not show their own. */
  domain?: Domain;
  /** Told of rows and files that are passed over. Default `console.warn`. */
  onWarning?: (message: string) => void;
};

type Table = { path: string; rows: ProblemRow[] };

/**
 * Reads Int-Bench problems from a table or a folder of tables: MATH-500, DebugEval, teasers or your own, known by their
 * columns (docs/problems.md). A table of traces alone takes its problems from the file beside it that has their ids.
 * With no path, reads the starter problems. Throws an `InputError` with the file, line and remedy.
 *
 * @example await readProblems(await pullData("math500"), { traces: "traces.jsonl" })
 */
export async function readProblems(
  path: string = packageFile("data/starter/intbench.jsonl"),
  options: ReadProblemsOptions = {},
): Promise<Problem[]> {
  const { domain, traceModel, onWarning = console.warn } = options;
  if (domain !== undefined && !Object.hasOwn(DOMAIN_WORDS, domain)) {
    throw new InputError(`unknown domain "${domain}"; choose math, code or teaser`);
  }
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  let tables = isFolder ? await readFolder(path, onWarning) : [{ path, rows: await readRows(path) }];
  let traces = options.traces === undefined ? undefined : await readRows(options.traces);
  const rows = tables[0]?.rows ?? [];
  if (!isFolder && !holdsProblems(rows)) {
    if (traces || !holdsTraces(rows)) await readRows(path, { needsQuestion: true });
    else [traces, tables] = [rows, [await problemsBeside(path, rows)]];
  }
  const read = tables.flatMap((table) => problemsIn(table, { domain, onWarning }));
  const all = traces ? withTraces(read, traces) : read;
  const wanted = all.filter((problem) => (domain ?? problem.domain) === problem.domain);
  if (wanted.length === 0) throw new InputError(`holds no usable ${domain ? `${domain} ` : ""}problems`, { path });
  const problems = withDistinctIds(wanted, onWarning);
  return traceModel === undefined ? problems : byModel(problems, traceModel);
}

function holdsTraces(rows: ProblemRow[]): boolean {
  return rows.some(({ cells }) => cells.reasoning !== "");
}

function tableFiles(folder: string, recursive: boolean): string[] {
  const names = readdirSync(folder, { recursive, encoding: "utf8" }).sort();
  // Hidden files, and the lock files that Excel keeps beside an open workbook.
  const visible = names.filter((name) => !name.split(sep).some((part) => /^(\.|~\$)/.test(part)));
  return visible.filter((name) => TABLE_FILE.test(name)).map((name) => join(folder, name));
}

async function readFolder(folder: string, warn: (message: string) => void): Promise<Table[]> {
  const tables: Table[] = [];
  for (const path of tableFiles(folder, true)) {
    const rows = await readRows(path);
    if (holdsProblems(rows)) tables.push({ path, rows });
    else
      warn(`${path}: passed over, as it has no questions${holdsTraces(rows) ? "; give it as traces to use it" : ""}`);
  }
  return tables;
}

async function problemsBeside(path: string, traces: ProblemRow[]): Promise<Table> {
  const found: Table[] = [];
  for (const neighbour of tableFiles(dirname(path), false)) {
    // A neighbour that is no table of problems is not the user's mistake.
    const rows = await readRows(neighbour, { needsQuestion: true }).catch(() => []);
    const ids = new Set(rows.map(idOf));
    if (holdsProblems(rows) && traces.every((trace) => ids.has(idOf(trace)))) found.push({ path: neighbour, rows });
  }
  if (found[0] && found.length === 1) return found[0];
  const cause =
    found.length === 0 ? "no file beside it has" : `${found.map((table) => table.path).join(" and ")} each have`;
  const remedy = "give the problems as the data, and this file as the traces";
  throw new InputError(`holds traces without their questions, and ${cause} their ids; ${remedy}`, { path });
}

function problemsIn({ path, rows }: Table, { domain, onWarning }: ReadProblemsOptions): Problem[] {
  const { problems, skipped } = toProblems(rows, domain);
  if (skipped[0]) {
    const count = `${skipped.length} of ${rows.length} rows`;
    onWarning?.(`${path}: skipped ${count} that have no "correct_code", first at ${describePlace(skipped[0])}`);
  }
  const guard = duplicateIdGuard();
  return problems.map(({ problem, place, sharesId }) => {
    if (sharesId) return { ...problem, cluster: problem.id };
    guard(problem.id, place);
    return problem;
  });
}

function withTraces(problems: Problem[], traces: ProblemRow[]): Problem[] {
  const place: Place = { path: traces[0]?.place.path ?? "" };
  if (!holdsTraces(traces)) throw new InputError('no traces; they go in a column "reasoning"', place);
  const byId = groupBy(problems, ({ id }) => id);
  return traces.map((row) => {
    const [problem, another] = byId.get(idOf(row)) ?? [];
    if (!problem || another) {
      const fault = `${problem ? "several problems have" : "no problem has"} the id "${idOf(row)}"`;
      throw new InputError(`${fault}; a trace needs the "id" of exactly one problem`, row.place);
    }
    return { ...problem, cluster: problem.id, trace: traceOf(row) };
  });
}

/** A shared id gains a hash of the item, which does not change when rows are reordered. Exact repeats are dropped. */
function withDistinctIds(problems: Problem[], warn: (message: string) => void): Problem[] {
  const byId = groupBy(problems, ({ id }) => id);
  const distinct = new Map<string, Problem>();
  for (const problem of problems) {
    const shared = problem.trace || (byId.get(problem.id)?.length ?? 0) > 1;
    const id = shared
      ? `${problem.id}#${hashOf([problem.question, problem.answer, problem.trace]).slice(0, 10)}`
      : problem.id;
    distinct.set(id, { ...problem, id });
  }
  const repeats = problems.length - distinct.size;
  if (repeats > 0) warn(`skipped ${repeats} of ${problems.length} problems that repeat an earlier one exactly`);
  return [...distinct.values()];
}

function byModel(problems: Problem[], model: string): Problem[] {
  const kept = problems.filter(({ trace }) => `/${trace?.model}`.toLowerCase().endsWith(`/${model.toLowerCase()}`));
  if (kept.length > 0) return kept;
  const models = [...new Set(problems.flatMap(({ trace }) => trace?.model ?? []))].join(", ");
  throw new InputError(`no trace is by "${model}"; ${models ? `choose one of ${models}` : "none names its model"}`);
}
