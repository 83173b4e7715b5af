import { InputError } from "./errors.js";

/** Nothing more, if `Names` has every key of `Options`. Otherwise the compiler's message says which are lacking. */
type Complete<Options, Names> = [Exclude<keyof Options, Names>] extends [never]
  ? unknown
  : { addTheseNames: Exclude<keyof Options, Names> };

/**
 * Throws an `InputError` for an option that a function does not know, since to ignore a misspelt one would give another
 * result unnoticed. It compiles only if `names` are exactly the keys of the options' type.
 */
export function checkOptions<Options extends object, const Names extends readonly (keyof Options & string)[]>(
  options: Options,
  names: Names & Complete<Options, Names[number]>,
): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new InputError(`the options are ${JSON.stringify(options)}; give an object with any of ${names.join(", ")}`);
  }
  const known: readonly string[] = names;
  for (const [given, value] of Object.entries(options)) {
    if (value === undefined || known.includes(given)) continue;
    const [nearest] = byLikeness(given, known);
    throw new InputError(`there is no option "${given}"; the nearest is "${nearest}". All: ${known.join(", ")}`);
  }
}

/** Those of a function's options that it hands on to another, which would refuse the rest. */
export function pickOptions<Options extends object, Name extends keyof Options>(
  options: Options,
  names: readonly Name[],
): Pick<Options, Name> {
  const given = names.filter((name) => options[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, options[name]])) as Pick<Options, Name>;
}

/** The names, with those most like `given` first. */
export function byLikeness(given: string, names: readonly string[]): string[] {
  const scores = new Map(names.map((name) => [name, likeness(given, name)]));
  return names.toSorted((left, right) => (scores.get(right) as number) - (scores.get(left) as number));
}

/** Dice's coefficient of two names' letters and pairs of letters, which forgives slips, swaps and added words. */
function likeness(left: string, right: string): number {
  const [ours, theirs] = [piecesOf(left), piecesOf(right)];
  return (2 * [...ours].filter((piece) => theirs.has(piece)).length) / (ours.size + theirs.size);
}

function piecesOf(name: string): Set<string> {
  const letters = [...name.toLowerCase().replace(/[_-]/g, "")];
  return new Set(letters.flatMap((letter, at) => [letter, (letters[at - 1] ?? "^") + letter]));
}
