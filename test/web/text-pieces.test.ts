import fc from "fast-check";
import { expect, test } from "vitest";
import { splitText } from "../../src/web/browser/text-pieces.js";

const marked = (text) => splitText(text).flatMap(({ kind, content }) => (kind === "text" ? [] : `${kind}:${content}`));

test.each([
  ["Is $x^2$ or \\(y\\) larger?", ["math:x^2", "math:y"]],
  ["$$a\n= b$$ and \\[c \\\\[2pt] d\\]", ["displayMath:a\n= b", "displayMath:c \\\\[2pt] d"]],
  ["It costs $5 and then $6, or $5-$10.", []],
  ["She has $24 and earns 6$ more.", []],
  ["Pay $5 for a pen, so $x = 5$.", ["math:x = 5"]],
  ["$\\$5 + \\$6$", ["math:\\$5 + \\$6"]],
  ["2*3*4, x**2 + y**2, __init__\n- 3x = 6\n# a comment", []],
  ["### Step 1\n**Look** at `$a$`", ["heading:Step 1", "bold:Look", "code:$a$"]],
  ["```python\ncost = '$a$'\n```\nDone", ["codeBlock:cost = '$a$'"]],
  ["```\ncut short", ["codeBlock:cut short"]],
])("%j", (text, wanted) => {
  expect(marked(text)).toEqual(wanted);
});

test("no text is lost", () => {
  const unit = fc.constantFrom("$", "$$", "\\(", "\\)", "\\[", "\\]", "`", "```", "**", "## ", "\n", " ", "x", "5");
  const property = fc.property(fc.string({ unit, maxLength: 40 }), (text) => {
    expect(
      splitText(text)
        .map(({ source }) => source)
        .join(""),
    ).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a line of repeated heading marks stays text", () => {
  const text = `${"## ".repeat(20_000)}x`;
  expect(splitText(text).map(({ kind }) => kind)).toEqual(["text"]);
});
