import { readFileSync } from "node:fs";
import fc from "fast-check";
import { create } from "fontkit";
import { expect, test } from "vitest";
import { textWidth, wrapText } from "../../src/figures/text-layout.js";

test.each(["400Regular", "700Bold"])("widths are those of the font %s, rounded up", (face) => {
  const font = create(readFileSync(`node_modules/@expo-google-fonts/arimo/${face}/Arimo_${face}.ttf`));
  // Accents add no width, and keep a space from being trimmed.
  for (let code = 32; code < 127; code++) {
    const expected = Math.ceil((font.glyphForCodePoint(code).advanceWidth / font.unitsPerEm) * 100);
    expect(textWidth(`\u0301${String.fromCodePoint(code)}\u0301`, { size: 100, bold: face === "700Bold" })).toBe(
      expected,
    );
  }
});

test("wrapped lines fit, and lose nothing but spaces", () => {
  fc.assert(
    fc.property(fc.string({ maxLength: 200, size: "max" }), fc.integer({ min: 20, max: 300 }), (text, width) => {
      const lines = wrapText(text, width, { size: 10 });
      expect(Math.max(...lines.map((line) => textWidth(line, { size: 10 })))).toBeLessThanOrEqual(width);
      expect(lines.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
    }),
    { seed: 1 },
  );
});
