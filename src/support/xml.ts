const ESCAPES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"' };
/** XML's own, and those that WebVTT adds. */
const ENTITIES = new Map(Object.entries({ ...ESCAPES, apos: "'", nbsp: " ", lrm: "", rlm: "" }));

/** The text with each entity as its character. An unknown one stays as it is. */
export function decodeEntities(text: string): string {
  return text.replace(/&(?:#(\d+|x[\da-fA-F]+)|([a-z]+));/g, (whole, code, name) =>
    code ? String.fromCodePoint(Math.min(Number(`0${code}`), 0x10ffff)) : (ENTITIES.get(name) ?? whole),
  );
}

/** Safe in an attribute too. */
export function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (sign) => `&${Object.keys(ESCAPES).find((name) => ESCAPES[name] === sign)};`);
}
