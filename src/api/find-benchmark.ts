import { existsSync } from "node:fs";
import { BUILT_IN, type BuiltInBenchmarks, builtInBenchmark } from "../benchmarks/index.js";
import { type Benchmark, defineBenchmark } from "../definition/benchmark.js";
import type { Fields } from "../definition/run.js";
import { hasRunFile } from "../store/files.js";
import { InputError } from "../support/errors.js";
import { importDefault } from "../support/package-file.js";

/** A built-in benchmark's name, the path of a module whose default export is a benchmark, or a benchmark. */
export type BenchmarkSource<Item extends { id: string } = { id: string }, Settings extends Fields = Fields> =
  string | Benchmark<Item, Settings>;

/** A built-in benchmark's name or a module's path. A name that is computed is checked when the program runs. */
export type BenchmarkName<Name extends string> = string extends Name
  ? Name
  : Lowercase<Name> extends keyof BuiltInBenchmarks | `${string}.${"js" | "mjs" | "ts" | "mts"}`
    ? Name
    : keyof BuiltInBenchmarks;

/** The columns and options of the built-in benchmark with this name, or else those given. */
export type TypesOf<Name extends string, Columns, Options> =
  Lowercase<Name> extends keyof BuiltInBenchmarks
    ? BuiltInBenchmarks[Lowercase<Name>] extends Benchmark<infer _Item, infer _Settings, infer Its, infer Own>
      ? { columns: Its; options: Own }
      : never
    : { columns: Columns; options: Options };

export const BUILT_IN_NAMES: string[] = BUILT_IN.map(({ name }) => name);
export const MODULE_PATH = /\.m?[jt]s$/;

export async function findBenchmark(source: BenchmarkSource): Promise<Benchmark> {
  const builtIn =
    typeof source === "string" ? builtInBenchmark(source.toLowerCase()) : BUILT_IN.find((one) => one === source);
  if (builtIn) return builtIn;
  const own = defineBenchmark(typeof source === "string" ? await importBenchmark(source) : source);
  if (builtInBenchmark(own.name))
    throw new InputError(`"${own.name}" is a built-in benchmark; give yours another name`);
  return { ...own, userDefined: true };
}

/** The built-in benchmark that all these estimates are of, if there is one. */
export function builtInBenchmarkOf(estimates: readonly { benchmark: string }[]): Benchmark | undefined {
  const names = new Set(estimates.map(({ benchmark }) => benchmark));
  return names.size === 1 ? builtInBenchmark([...names].join()) : undefined;
}

/** The benchmark that was given, or else all that are built in. */
export async function givenOrBuiltIn(source: BenchmarkSource | undefined): Promise<Benchmark[]> {
  return source === undefined ? BUILT_IN : [await findBenchmark(source)];
}

async function importBenchmark(path: string): Promise<Benchmark> {
  if (!MODULE_PATH.test(path)) {
    const file = ["js", "mjs", "ts", "mts"].map((extension) => `${path}.${extension}`).find(existsSync);
    const found = file
      ? `. Did you mean ${file}?`
      : hasRunFile(path, "manifest")
        ? ". This is the folder of a run"
        : "";
    throw new InputError(
      `unknown benchmark "${path}". Use ${BUILT_IN_NAMES.join(", ")} or the path of a .js file${found}`,
    );
  }
  const benchmark = await importDefault(path);
  if (!benchmark) throw new InputError("export the benchmark by default", { path });
  return benchmark as Benchmark;
}
