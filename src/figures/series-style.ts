import { INK, SERIES } from "./theme.js";

/** A series' colour and shape. */
export type Style = { color: string; shape: string };

/** The tutor that stands for people, in published results and in runs. */
export const PEOPLE = "human";

/** People have no colour in any figure, and every model has one. */
export const PEOPLE_STYLE: Style = {
  color: "#000000",
  shape: "M0,-1.4L.35,-.45L1.35,-.43L.55,.2L.82,1.15L0,.6L-.82,1.15L-.55,.2L-1.35,-.43L-.35,-.45Z",
};

/** The mark of an estimate. Its edge keeps a pale one visible. */
export const DOT = { type: "point", filled: true, size: 42, opacity: 1, stroke: INK.text, strokeWidth: 0.4 };

/** People's bars are hollow, as black ones would look like the darkest colour. */
export function forBars(style: Style): Style {
  return style === PEOPLE_STYLE ? { ...style, color: "#ffffff" } : style;
}

/**
 * A style for each name. A name in `listed` has the style of its place there, whichever others are drawn. Any other
 * tutor's style follows from its name; if that style is taken, it gets the next free one.
 */
export function seriesStyles(names: readonly string[], listed: readonly string[], areTutors: boolean): Style[] {
  const count = SERIES.colors.length;
  const slots = new Map<string, number>();
  const free = new Set<number>();
  const take = (name: string, wanted: number): void => {
    if (free.size === 0) for (let slot = 0; slot < count; slot++) free.add(slot);
    let slot = wanted % count;
    while (!free.delete(slot)) slot = (slot + 1) % count;
    slots.set(name, slot);
  };
  const isPeople = (name: string): boolean => name === PEOPLE;
  const known = listed.filter((name) => !isPeople(name));
  const others = names.filter((name) => !isPeople(name) && !known.includes(name));
  for (const [at, name] of known.entries()) if (names.includes(name)) take(name, at);
  // Those that can have their own style go first, so that one clash does not set off another.
  for (const name of areTutors ? others : [])
    if (slots.size === 0 || free.has(hash(name) % count)) take(name, hash(name));
  for (const name of others) if (!slots.has(name)) take(name, areTutors ? hash(name) : 0);
  return names.map((name) => {
    const slot = slots.get(name);
    return slot === undefined ? PEOPLE_STYLE : ({ color: SERIES.colors[slot], shape: SERIES.shapes[slot] } as Style);
  });
}

// FNV-1a. Its upper bits are the well mixed ones.
function hash(name: string): number {
  let value = 0x811c9dc5;
  for (const character of name) value = Math.imul(value ^ (character.codePointAt(0) as number), 0x01000193);
  return Math.imul(value ^ (value >>> 15), 0x2c1b3c6d) >>> 16;
}

/** The colour and shape encodings of `_series`, which holds one of `labels`. */
export function seriesEncoding(
  labels: readonly string[],
  styles: readonly Style[],
  legend: object | null,
): Record<keyof Style, object> {
  const channel = (name: keyof Style): object => ({
    field: "_series",
    type: "nominal",
    scale: { domain: labels, range: styles.map((style) => style[name]) },
    legend,
  });
  return { color: channel("color"), shape: channel("shape") };
}

/** A colour from near white (0) to navy (1), or to rust (-1). Lightness falls evenly, so that it reads in greyscale. */
export function shade(depth: number): string {
  const stops = depth < 0 ? RUST : BLUE;
  const at = Math.min(1, Math.abs(depth)) * 2;
  const [from, to, part] = at < 1 ? [stops[0], stops[1], at] : [stops[1], stops[2], at - 1];
  const channels = from.map((start, channel) => Math.round(start + ((to[channel] as number) - start) * part));
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}
// biome-ignore format: a table
const [BLUE, RUST] = [[[244, 248, 252], [112, 164, 208], [0, 58, 120]], [[244, 248, 252], [226, 142, 90], [122, 36, 8]]] as const;

/** A colour most of the way to white. */
export function tint(color: string): string {
  return color.replace(/\w\w/g, (channel) => Math.round(160 + 0.37 * Number.parseInt(channel, 16)).toString(16));
}

/** Black or white, whichever reads better on a colour. */
export function inkOn(color: string): string {
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map(
    (at) => (Number.parseInt(color.slice(at, at + 2), 16) / 255) ** 2.2,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2 ? "#000000" : "#ffffff";
}
