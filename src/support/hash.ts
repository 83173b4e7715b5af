import { createHash, hash } from "node:crypto";

const PART_OF_A_LIST = 1000;

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(withSortedKeys(value));
}

/** A copy is several times quicker to write than the value itself with a replacer. */
function withSortedKeys(given: unknown): unknown {
  if (!isObject(given)) return given;
  const value: unknown = typeof given.toJSON === "function" ? given.toJSON() : given;
  if (!isObject(value)) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const keys = Object.keys(value);
  if (value.constructor === Object && keys.some((key, at) => key < (keys[at - 1] ?? ""))) keys.sort();
  // Without a prototype, "__proto__" is a key like any other.
  const sorted: Record<string, unknown> = Object.hasOwn(value, "__proto__") ? Object.create(null) : {};
  for (const key of keys) sorted[key] = withSortedKeys(value[key]);
  return sorted;
}

/** 128 bits of the SHA-256 of a value, in hexadecimal. */
export function hashOf(value: unknown): string {
  return hash("sha256", canonicalJson(value)).slice(0, 32);
}

/** The `hashOf` a list, which is never held whole. */
export function hashOfList<Entry>(entries: readonly Entry[], toValue = (entry: Entry): unknown => entry): string {
  const digest = createHash("sha256").update("[");
  for (let start = 0; start < entries.length; start += PART_OF_A_LIST) {
    const part = canonicalJson(entries.slice(start, start + PART_OF_A_LIST).map(toValue));
    digest.update((start > 0 ? "," : "") + part.slice(1, -1));
  }
  return digest.update("]").digest("hex").slice(0, 32);
}

/** An order that is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** Runtimes differ in the last bits of functions such as `Math.log`. */
const TOLERANCE = 1e-9;
const LONGEST_QUOTE = 60;

/** Such as `"label" is "rigor", not "both"`, for the first place where two JSON values differ. */
export function firstDifference(stored: unknown, expected: unknown, path: string[] = []): string | undefined {
  if (stored === expected) return undefined;
  if (typeof stored === "number" && typeof expected === "number") {
    if (Math.abs(stored - expected) <= TOLERANCE * Math.max(Math.abs(stored), Math.abs(expected), 1e-3))
      return undefined;
  } else if (isObject(stored) && isObject(expected) && Array.isArray(stored) === Array.isArray(expected)) {
    for (const key of new Set([...Object.keys(stored), ...Object.keys(expected)])) {
      const difference = firstDifference(stored[key], expected[key], [...path, key]);
      if (difference) return difference;
    }
    return undefined;
  }
  return `"${path.join(".")}" is ${quote(stored)}, not ${quote(expected)}`;
}

/** The value as a file would hold it. */
export function asStored<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "absent";
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}
