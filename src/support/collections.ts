/** Values by key, both in the order first seen. Node 20 has no Map.groupBy. */
export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** Computes each key's value once. */
export function memo<Value>(): (key: string, compute: () => Value) => Value {
  const known = new Map<string, Value>();
  return (key, compute) => {
    if (!known.has(key)) known.set(key, compute());
    return known.get(key) as Value;
  };
}

/** Gives the last answer again while the argument stays the same, as it does for the turns of one conversation. */
export function forLatest<Argument, Value>(compute: (argument: Argument) => Value): (argument: Argument) => Value {
  let latest: { argument: Argument; value: Value } | undefined;
  return (argument) => {
    if (!latest || latest.argument !== argument) latest = { argument, value: compute(argument) };
    return latest.value;
  };
}

/** Neighbouring values in runs. Each joins the run before it if `joins` says so. */
export function runsOf<Value>(values: Iterable<Value>, joins: (run: Value[], next: Value) => boolean): Value[][] {
  const runs: Value[][] = [];
  for (const value of values) {
    const last = runs.at(-1);
    if (last && joins(last, value)) last.push(value);
    else runs.push([value]);
  }
  return runs;
}
