import { decodeEntities } from "../../support/xml.js";

/** The formats that a workbook names by number alone (ECMA-376, part 1, 18.8.30), other than dates and text. */
const BUILT_IN: Record<string, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  5: "$#,##0_);($#,##0)",
  6: "$#,##0_);($#,##0)",
  7: "$#,##0.00_);($#,##0.00)",
  8: "$#,##0.00_);($#,##0.00)",
  9: "0%",
  10: "0.00%",
  11: "0.00E+00",
  12: "# ?/?",
  13: "# ??/??",
  37: "#,##0 ;(#,##0)",
  38: "#,##0 ;(#,##0)",
  39: "#,##0.00;(#,##0.00)",
  40: "#,##0.00;(#,##0.00)",
  48: "##0.0E+0",
};
/** A cell up to its value: its tag, its attributes, and any formula. */
const CELL = /(<(?:\w+:)?c)(\s[^<>]*[^<>/])(>\s*(?:<(?:\w+:)?f\b[^<]*(?:<\/(?:\w+:)?f>\s*)?)?<(?:\w+:)?v>)(?=[^<])/g;
/** A spreadsheet shows no more digits, so 0.1 + 0.2 is 0.3. */
const SHOWN_DIGITS = 15;

/** A sheet's number, with the text that its cell shows. */
export class ShownNumber {
  constructor(
    readonly value: number,
    readonly text: string,
  ) {}

  toString(): string {
    return this.text;
  }
}

type NumberFormats = {
  /** A sheet's XML with each formatted number's style moved into its value, since the reader passes on only that. */
  markFormats(xml: string): string;
  /** Reads a value of the marked XML. */
  parseNumber(marked: string): number | ShownNumber;
};

/** Applies the number formats of a workbook's `styles.xml`. Dates are left to the reader. */
export async function numberFormats(stylesXml: string): Promise<NumberFormats> {
  const { format, isDateFormat, isValidFormat } = await import("numfmt");
  const patterns = patternsByStyle(stylesXml).map((pattern) =>
    pattern && !/^(general|@)$/i.test(pattern) && isValidFormat(pattern) && !isDateFormat(pattern) ? pattern : "",
  );
  return {
    markFormats: (xml) =>
      xml.replace(CELL, (cell, tag, attributes, rest) => {
        const style = attribute(attributes, "s");
        if (!patterns[Number(style ?? 0)] || (attribute(attributes, "t") ?? "n") !== "n") return cell;
        return `${tag}${attributes.replace(/\ss\s*=\s*["']\d+["']/, "")}${rest}${style ?? 0}:`;
      }),
    parseNumber(marked): number | ShownNumber {
      const [digits, style] = marked.split(":").reverse();
      const value = Number(digits);
      if (!Number.isFinite(value)) throw new RangeError(`a cell of numbers holds "${digits?.slice(0, 40)}"`);
      const pattern = patterns[Number(style)];
      if (Number.isInteger(value) && !(pattern && Number.isSafeInteger(value))) return value;
      const shown = pattern && format(pattern, value).replace(/\s+/g, " ").trim();
      return new ShownNumber(value, shown || String(Number(value.toPrecision(SHOWN_DIGITS))));
    },
  };
}

function patternsByStyle(xml: string): (string | undefined)[] {
  const tags = (name: string, list: string): string[] => {
    const [, inside = ""] = xml.split(new RegExp(`</?(?:\\w+:)?${list}\\b`), 2);
    return inside.match(new RegExp(`<(?:\\w+:)?${name}\\b[^<]*`, "g")) ?? [];
  };
  const own = new Map(tags("numFmt", "numFmts").map((tag) => [attribute(tag, "numFmtId"), tag]));
  return tags("xf", "cellXfs").map((tag) => {
    const id = attribute(tag, "numFmtId") ?? "0";
    return attribute(own.get(id) ?? "", "formatCode") ?? BUILT_IN[Number(id)];
  });
}

function attribute(tag: string, name: string): string | undefined {
  const value = new RegExp(`\\s${name}\\s*=\\s*(["'])(.*?)\\1`).exec(tag)?.[2];
  return value && decodeEntities(value);
}

export type DecimalMark = "." | ",";

const PATTERNS: Record<DecimalMark, RegExp> = {
  ".": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}([,'’\s])\d{3}(?:\1\d{3})*)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?(?:\s?%)?$/i,
  ",": /^[+-]?(?:(?:\d+|[1-9]\d{0,2}([.'’\s])\d{3}(?:\1\d{3})*)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?(?:\s?%)?$/i,
};

/** The number that `text` spells if `mark` is the decimal mark, or undefined. Takes thousands separators and "%". */
export function parseNumber(text: string, mark: DecimalMark): number | undefined {
  const signed = text.replace("−", "-");
  if (!PATTERNS[mark].test(signed)) return undefined;
  const plain = signed.replace(mark === "." ? /[,'’\s%]/g : /[.'’\s%]/g, "").replace(",", ".");
  const [digits, exponent = 0] = plain.split(/e/i);
  // Moving the exponent gives exactly the number that 0.029 does, where 2.9 / 100 would not.
  const value = Number(text.endsWith("%") ? `${digits}e${Number(exponent) - 2}` : plain);
  return Number.isFinite(value) ? value : undefined;
}

/** The decimal marks that these cells prove, by making sense with only one of the two. */
export function provenMarks(cells: Iterable<string>): Set<DecimalMark> {
  const marks = new Set<DecimalMark>();
  for (const cell of cells) {
    const withPoint = parseNumber(cell, ".") !== undefined;
    const withComma = parseNumber(cell, ",") !== undefined;
    if (withPoint !== withComma) marks.add(withPoint ? "." : ",");
  }
  return marks;
}
