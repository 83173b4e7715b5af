/** Refuses a name that is not `known`, so that a misspelt one is never ignored. */
export function checkNames(place: string, given: string[], known: string[]): void {
  if (!Array.isArray(given)) throw new Error(`Give an array of names, such as [${JSON.stringify(given)}].`);
  const unknown = given.findIndex((name) => !known.includes(name));
  if (unknown >= 0) throw new Error(`"${given[unknown]}" is unknown in ${place}. Use one of: ${known.join(", ")}.`);
}

/** Refuses anything but a whole number from `least` to `most`. */
export function checkCount(name: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new RangeError(`${name} is ${value}; it must be a whole number from ${least} to ${most}.`);
}
