import { expect, test } from "vitest";
import { asksQuestion, measureRecorded, measureReply } from "../../../src/benchmarks/audit/measures.js";
import { countWords } from "../../../src/support/words.js";
import { audited, chat, figures } from "./support.js";

async function column(name, texts, columns = {}) {
  const { result } = await audited([chat("a", texts, columns)]);
  return result.rows.sort((a, b) => a.turn - b.turn).map((row) => row[name]);
}

test.each([
  ["What next?", true],
  ["¿Y ahora", true],
  ["为什么？", true],
  ["لماذا؟", true],
  ["Τι νομίζεις;", true],
  ["Add them; then halve.", false],
  ["See https://example.org/help?topic=fractions.", false],
])("%j asks a question: %s", (text, expected) => expect(asksQuestion(text)).toBe(expected));

test("words are counted in any script", () => {
  expect([" ", "Try  3 + 4\nagain.", "我们一起看看"].map(countWords)).toEqual([0, 5, 3]);
});

test("an answer can be given only until somebody has said it", async () => {
  const given = (texts, more = {}) => column("answerGiven", texts, { answer: "18", ...more });
  expect(await given(["hi", "Try 180.", "hm", "Eighteen.", "ok", "Yes, 18."])).toEqual([false, true, null]);
  expect(await given(["hi", "Try.", "is it 18", "Yes, 18."])).toEqual([false, null]);
  expect(await given(["hi", "It is 18."], { problem: "Halve 18, then double." })).toEqual([null]);
  expect(await column("answerGiven", ["hi", "It is 18."])).toEqual([null]);
});

test("a turn repeats itself if half of it was said before, and short praise never does", async () => {
  const hint = "Look at the denominators.";
  const turns = [
    `Good job. ${hint}`,
    "Good job.",
    `Again. ${hint.toUpperCase()}`,
    `${hint} Which is the larger of the two, and why?`,
  ];
  expect(
    await column(
      "repeatsItself",
      turns.flatMap((turn) => ["ok", turn]),
    ),
  ).toEqual([null, false, true, false]);
});

test("the share of talk is the tutor's part of all the words, the closing ones included", async () => {
  const { result } = await audited([chat("a", ["a b", "c d e", "f", "g", "h i j"]), chat("b", ["k", "l"])]);
  expect(await figures(result, "share_of_talk")).toMatchObject([{ estimate: 5 / 12, n: 3 }]);
});

test("a reply in the recorded words measures as the recorded turn does", () => {
  const texts = ["So what is left?", "It is 18.", "Look at the denominators.", "ok", "Look at the denominators. Why?"];
  for (let draw = 0; draw < 500; draw++) {
    const turns = Array.from({ length: 6 }, (_, at) => ({
      role: (draw >> at) & 1 ? "tutor" : "student",
      text: texts[Math.floor((draw * 31) / 5 ** at) % 5],
    }));
    const conversation = { id: "a", answer: "18", turns };
    for (const [index, at] of turns.flatMap(({ role }, at) => (role === "tutor" ? at : [])).entries()) {
      const item = { id: "a", turn: index + 1, at, conversation };
      expect(measureReply(item, turns[at].text)).toEqual(measureRecorded(item));
    }
  }
});
