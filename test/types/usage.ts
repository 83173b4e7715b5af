// Compiled, never run. A line under @ts-expect-error is a mistake that the compiler must find.
import {
  type Benchmark,
  bootstrap,
  defineBenchmark,
  dryRun,
  loadRun,
  meanInterval,
  moments,
  pairedDifference,
  type Row,
  rejudge,
  run,
  summarize,
  toArquero,
  z,
} from "tutorlab";

type Same<Left, Right> = (<T>() => T extends Left ? 1 : 2) extends <T>() => T extends Right ? 1 : 2 ? true : false;
/** Compiles only if the value has exactly this type, so `any` does not pass. */
declare function typeIs<Wanted>(): <Found>(
  value: Found,
  ...same: Same<Found, Wanted> extends true ? [] : [never]
) => void;
declare const computed: string;
const [out, tutor] = ["runs/pilot", "a:b"];

const hints = defineBenchmark({
  name: "hints",
  loadItems: () => [{ id: "1", question: "2 + 2?", grade: 3 }],
  describe: ({ grade }) => ({ facts: { grade } }),
  conditions: [{ tone: "warm" }],
  options: z.object({ maxWords: z.number().default(40).describe("the longest hint") }),
  async protocol({ question }, { ask, settings }) {
    typeIs<number>()(settings.maxWords);
    const hint = await ask({ role: "tutor", step: "hint", messages: question });
    return { hint, good: hint.length < settings.maxWords };
  },
  finish: { scorer: "rank", amend: async (rows) => rows.map((_, rank) => ({ rank })) },
  metrics: [
    { name: "good", value: "good", per: "grade" },
    { name: "rank", value: "rank" },
  ],
});
const plain = defineBenchmark({
  name: "plain",
  loadItems: () => [{ id: "1" }],
  protocol: async ({ id }) => ({ good: id === "1", parts: [{ passed: true }] }),
  metrics: [{ name: "passed", over: "parts", value: "passed" }],
});

async function options(): Promise<void> {
  await run(hints, { out, tutor, maxWords: 20, maxCost: 5, judge: ["c:d", { model: "e:f" }] });
  // @ts-expect-error
  await run(hints, { out, tutor, maxcost: 5, judges: "c:d" });
  // @ts-expect-error
  await run(plain, { out, tutor, maxcost: 5 });
  // @ts-expect-error
  await run(hints, { out, tutor, maxWords: "few" });
  // @ts-expect-error
  await run(hints, { out, tutor, limit: "some" });
  // @ts-expect-error
  await run(hints, { tutor });
  await run("moments", { out, tutor, mode: ["plain", computed] });
  // @ts-expect-error
  await run("moments", { out, tutor, mode: 42 });
  // @ts-expect-error
  await run(moments, { out, tutor, perCriterion: true });
  await dryRun("tutorbench", { out, tutor, perCriterion: true });
  // @ts-expect-error
  await dryRun("tutorbench", { out, tutor, mode: "plain" });
  // @ts-expect-error
  await rejudge(out, { judges: "c:d" });

  // A `configure` with no schema takes any option.
  const { name, loadItems } = plain;
  const open = defineBenchmark({ name, loadItems, configure: () => ({}), protocol: async () => ({}), metrics: [] });
  await run(open, { out, tutor, anything: 1 });
}

async function names(): Promise<void> {
  // @ts-expect-error
  await run("momnets", { out, tutor });
  // @ts-expect-error
  await run("momnets", { out, tutor, mode: 42 });
  await run("Moments", { out, tutor });
  await run("./mine.js", { out, tutor, anything: 1 });
  await run(computed, { out, tutor, anything: 1 });
  for (const name of ["moments", "tutorbench"] as const) await run(name, { out, tutor });
  // @ts-expect-error
  defineBenchmark({ name: "x", loadItems: () => [], protocol: async () => ({}), metrics: [], scorer: ["a"] });
}

async function columns(): Promise<void> {
  const pilot = await run(hints, { out, tutor });
  for (const row of pilot.rows) {
    typeIs<boolean>()(row.good);
    typeIs<number>()(row.grade);
    typeIs<string>()(row.tone);
    // @ts-expect-error
    row.gooood;
  }
  for (const row of (await run("moments", { out, tutor })).rows) typeIs<boolean | undefined>()(row.overscaffolded);
  for (const row of (await run("intbench", { out, tutor })).rows) typeIs<boolean | undefined>()(row.intervened);
  for (const row of (await run("tutorbench", { out, tutor })).rows) typeIs<string | undefined>()(row.reply);
  for (const row of (await loadRun(out, { benchmark: hints })).rows) typeIs<boolean>()(row.good);
  for (const row of (await loadRun(out, { benchmark: "intbench" })).rows) typeIs<number | undefined>()(row.gain);
  for (const row of (await rejudge(pilot, { judge: "c:d" })).rows) typeIs<boolean>()(row.good);

  const copy = defineBenchmark({ ...hints, name: "copy", metrics: [{ name: "g", value: "good" }] });
  for (const row of (await run(copy, { out, tutor, maxWords: 3 })).rows) typeIs<boolean>()(row.good);
  // @ts-expect-error
  defineBenchmark({ ...hints, metrics: [{ name: "g", value: "gooood" }] });
  defineBenchmark({
    name: "x",
    loadItems: () => [{ id: "1" }],
    protocol: async ({ id }) => ({ id }),
    // @ts-expect-error
    metrics: [{ name: "g", value: "good" }],
  });
  defineBenchmark({ ...moments, name: "mine" });

  meanInterval(pilot.rows, { value: "good", cluster: "item" });
  // @ts-expect-error
  meanInterval([{ y: 1 }], { value: "nope" });
  // @ts-expect-error
  meanInterval(pilot.rows, { value: "good", cluster: "iten" });
  // @ts-expect-error
  bootstrap(pilot.rows, { value: "gooood" });
  // @ts-expect-error
  pairedDifference([{ x: 1, y: 2 }], { a: "x", b: "z" });
}

async function computedColumns(untyped: object[]): Promise<void> {
  const pilot = await run(hints, { out, tutor });
  meanInterval(pilot.rows, { value: computed });
  meanInterval(pilot.rows, { value: `${computed}Score`, cluster: "item" });
  meanInterval(untyped, { value: "any" });
  meanInterval(JSON.parse(computed), { value: "any" });
  meanInterval(await toArquero(pilot.rows), { value: "any" });
  meanInterval((await loadRun(out)).rows, { value: "any" });
  defineBenchmark({ ...hints, metrics: [{ name: "g", value: computed }] });
  const rows: Row[] = pilot.rows;
  rows.map((row) => row[computed]);
  const general: Benchmark = hints;
  await summarize(pilot, { benchmark: general });
  await run(
    { name: "inline", loadItems: () => [{ id: "1" }], protocol: async ({ id }) => ({ id }), metrics: [] },
    { out, tutor },
  );
}

void [options, names, columns, computedColumns];
