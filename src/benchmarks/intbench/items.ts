import { dirname } from "node:path";
import { withOtherColumns } from "../../data/tables/other-columns.js";
import { duplicateIdGuard } from "../../runner/items.js";
import { groupBy } from "../../support/collections.js";
import { describePlace, InputError } from "../../support/errors.js";
import { filesIn, isFolder } from "../../support/folders.js";
import { hashOf } from "../../support/hash.js";
import { checkOptions } from "../../support/options.js";
import { packageFile } from "../../support/package-file.js";
import type { Domain, Problem, ProblemRow } from "./problems/problem.js";
import {
  DOMAIN_WORDS,
  holdsProblems,
  holdsTraces,
  idOf,
  readProblemRows,
  readRows,
  studentsColumn,
  toProblems,
  traceOf,
} from "./problems/problem-rows.js";

export type { Domain, Problem };

const TABLE_FILE = /\.(jsonl|ndjson|json|csv|tsv|xlsx)$/i;

/** Options of `readProblems`. */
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
 * Reads Int-Bench problems from a table or a folder of tables: MATH, GSM8K, DebugEval, teasers or your own, known by their
 * columns (docs/benchmarks/intbench-problems.md). A table of traces alone takes its problems from the file beside it that has their ids.
 * With no path, reads the starter problems. Throws an `InputError` with the file, line and remedy.
 *
 * @example await readProblems(await pullData("math500"), { traces: "traces.jsonl" })
 */
export async function readProblems(
  path: string = packageFile("data/starter/intbench.jsonl"),
  options: ReadProblemsOptions = {},
): Promise<Problem[]> {
  checkOptions(options, ["traces", "traceModel", "domain", "onWarning"]);
  const { domain, traceModel, onWarning = console.warn } = options;
  if (domain !== undefined && !Object.hasOwn(DOMAIN_WORDS, domain)) {
    throw new InputError(`unknown domain "${domain}"; choose math, code or teaser`);
  }
  const rows = isFolder(path) ? [] : await readRows(path);
  const tracesOnly = options.traces === undefined && holdsTraces(rows) && !holdsProblems(rows);
  const tracesPath = tracesOnly ? path : options.traces;
  let tables: Table[];
  if (isFolder(path)) tables = await readFolder(path, onWarning);
  else if (tracesOnly) tables = [await problemsBeside(path, rows)];
  else tables = [{ path, rows: holdsProblems(rows) ? rows : await readProblemRows(path) }];
  const read = tables.flatMap((table) => problemsIn(table, { domain, onWarning }));
  const all = tracesPath === undefined ? read : await withTraces(read, tracesPath);
  const wanted = all.filter((problem) => (domain ?? problem.domain) === problem.domain);
  if (wanted.length === 0) throw new InputError(`holds no usable ${domain ? `${domain} ` : ""}problems`, { path });
  const problems = withDistinctIds(wanted, onWarning);
  return traceModel === undefined ? problems : byModel(problems, traceModel);
}

async function readFolder(folder: string, warn: (message: string) => void): Promise<Table[]> {
  const tables: Table[] = [];
  for (const path of filesIn(folder, TABLE_FILE, { recursive: true })) {
    const rows = await readRows(path);
    if (holdsProblems(rows)) tables.push({ path, rows });
    else
      warn(`${path}: passed over, as it has no questions${holdsTraces(rows) ? "; give it as traces to use it" : ""}`);
  }
  return tables;
}

async function problemsBeside(path: string, traces: ProblemRow[]): Promise<Table> {
  const found: Table[] = [];
  for (const neighbour of filesIn(dirname(path), TABLE_FILE)) {
    // A neighbour that is no table of problems is not the user's mistake.
    const rows = await readRows(neighbour).catch(() => []);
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
  if (problems.length > 0 && problems.every(({ problem }) => problem.answer === null && problem.solution === null)) {
    throw new InputError('no problem has a reference; add a column "answer" or "solution"', { path });
  }
  const guard = duplicateIdGuard();
  const byId = groupBy(problems, ({ problem }) => problem.id);
  return problems.map(({ problem, place, sharesId, named }) => {
    // With no ids, a question that a set repeats is one cluster.
    if (sharesId || (!named && byId.get(problem.id)?.[1])) return { ...problem, cluster: problem.id };
    guard(problem.id, place);
    return problem;
  });
}

async function withTraces(problems: Problem[], path: string): Promise<Problem[]> {
  const traces = await readRows(path);
  if (!holdsTraces(traces)) throw new InputError('no traces; they go in a column "reasoning"', { path });
  const attempts = studentsColumn(traces);
  if (traces.every(({ cells }) => cells[attempts] === "")) {
    throw new InputError('no trace has a final answer; they go in a column "answer"', { path });
  }
  const byId = groupBy(problems, ({ id }) => id);
  return traces.map((row) => {
    const [problem, another] = byId.get(idOf(row)) ?? [];
    if (!problem || another) {
      const fault = `${problem ? "several problems have" : "no problem has"} the id "${idOf(row)}"`;
      throw new InputError(`${fault}; a trace needs the "id" of exactly one problem`, row.place);
    }
    const trace = traceOf(row, attempts, problem.domain);
    return { ...problem, cluster: problem.id, trace, ...withOtherColumns(problem.otherColumns, row.others) };
  });
}

/**
 * A shared id gains a hash of the item, which does not change when rows are reordered. A repeated problem is dropped;
 * a repeated trace is another attempt, and is numbered.
 */
function withDistinctIds(problems: Problem[], warn: (message: string) => void): Problem[] {
  const byId = groupBy(problems, ({ id }) => id);
  const byContent = groupBy(problems, ({ id, question, answer, trace }) =>
    trace || byId.get(id)?.[1] ? `${id}#${hashOf([question, answer, trace]).slice(0, 10)}` : id,
  );
  const distinct = [...byContent].flatMap(([id, copies]) =>
    (copies[0]?.trace ? copies : copies.slice(0, 1)).map((copy, index) => ({
      ...copy,
      id: index ? `${id}-${index + 1}` : id,
    })),
  );
  const repeats = problems.length - distinct.length;
  if (repeats > 0) warn(`skipped ${repeats} of ${problems.length} problems that repeat an earlier one exactly`);
  return distinct;
}

function byModel(problems: Problem[], model: string): Problem[] {
  const kept = problems.filter(({ trace }) => `/${trace?.model}`.toLowerCase().endsWith(`/${model.toLowerCase()}`));
  if (kept.length > 0) return kept;
  const models = [...new Set(problems.flatMap(({ trace }) => trace?.model ?? []))].join(", ");
  throw new InputError(`no trace is by "${model}"; ${models ? `choose one of ${models}` : "none names its model"}`);
}
