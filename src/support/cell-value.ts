// Lets a result display itself as the last value of a notebook cell. `notebook/show.ts` says how.

let hooks: PropertyDescriptorMap = {};

/** Sets the hidden properties by which a kernel displays a value. Outside a kernel there are none. */
export function setCellHooks(given: PropertyDescriptorMap): void {
  hooks = given;
}

/** The same run, estimates or chart, which a kernel now displays as `show` would. */
export function forCell<Value extends object>(value: Value): Value {
  return Object.defineProperties(value, hooks);
}
