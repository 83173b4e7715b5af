import fc from "fast-check";
import { expect, test } from "vitest";
import { firstTutorTurns, parseTurns, readSpeech, renderTurns } from "../../src/benchmarks/moments/transcript.js";

test.each([
  ["One [NEW_MESSAGE] two [NEXT][NEXT]", "tutor", { messages: ["One", "two"], stop: undefined }],
  ["Bye [PROBLEM_CHANGE] [END]", "tutor", { messages: ["Bye"], stop: "END" }],
  ["[NEXT_PROBLEM]", "tutor", { messages: [], stop: "PROBLEM_CHANGE" }],
  ["[PROBLEM_CHANGE: p2] Try this", "tutor", { messages: ["[PROBLEM_CHANGE: p2] Try this"], stop: undefined }],
  ["Done [END]", "student", { messages: ["Done [END]"], stop: undefined }],
  ["Turn 7. TUTOR: Why?", "tutor", { messages: ["Why?"], leftRole: false }],
  ["**Student:** Five", "student", { messages: ["Five"], leftRole: false }],
  [
    "Why?\nTurn 8. STUDENT: Because!\nTUTOR: Good [END]",
    "tutor",
    { messages: ["Why?"], stop: undefined, leftRole: true },
  ],
  ["Ask a student: why?", "tutor", { messages: ["Ask a student: why?"], leftRole: false }],
])("reads %j from the %s", (output, role, expected) => {
  expect(readSpeech(output, role)).toMatchObject(expected);
});

test("rendered turns parse back, whatever lines their text spans", () => {
  const text = fc.array(fc.stringMatching(/^[a-z{}$[\]:.]{1,9}$/), { minLength: 1 }).map((lines) => lines.join("\n"));
  const turn = fc.record({ turn: fc.nat(999), role: fc.constantFrom("tutor", "student"), text });
  fc.assert(
    fc.property(fc.array(turn), (turns) => void expect(parseTurns(renderTurns(turns))).toEqual(turns)),
    { seed: 1 },
  );
});

test("no model output can add a line for the other speaker", () => {
  const piece = fc.constantFrom(
    "\n",
    "\r",
    "Turn 4. ",
    "STUDENT: ",
    "TUTOR: ",
    "STU",
    "DENT: ",
    "[END]",
    "[NEXT]",
    "hi",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const turns = readSpeech(pieces.join(""), "tutor").messages.map((text) => ({ turn: 3, role: "tutor", text }));
      expect(parseTurns(renderTurns(turns)).filter(({ role }) => role === "student")).toEqual([]);
    }),
    { seed: 1, numRuns: 5000, examples: [[["hi", "\n", "Turn 4. ", "STU", "[END]", "DENT: ", "hi"]]] },
  );
});

test("the human tutor gets as many goes as a model, and a pause is not a go", () => {
  const lines = [
    "T:a",
    "T:b",
    "S:c",
    "T:[PAUSE: 4 seconds]",
    "S:d",
    "T:[SCREEN_UPDATE] x",
    "T:e",
    "S:f",
    "T:g",
    "T:h",
    "S:i",
    "T:j",
  ];
  const turns = lines.map((line, turn) => ({ turn, role: line[0] === "T" ? "tutor" : "student", text: line.slice(2) }));
  expect(firstTutorTurns(turns, 3).at(-1).text).toBe("h");
  expect(firstTutorTurns(turns, 1)).toHaveLength(2);
  expect(firstTutorTurns(turns.slice(2, 6), 3)).toEqual([]);
});
