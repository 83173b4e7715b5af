import { expect, test } from "vitest";
import { readLessons } from "../../src/benchmarks/moments/lessons/read-lessons.js";
import { readConversations } from "../../src/data/conversations/read-conversations.js";

async function read(path, options?) {
  const all = [];
  for await (const conversation of readConversations(`../shared/${path}`, options)) all.push(conversation);
  return all;
}

test("MathTutorBench's four files are 1,150 items with five replies each", async () => {
  const items = await read("data/mathtutorbench");
  const solved = items.filter(({ answer }) => answer);
  expect([items.length, solved.length, new Set(solved.map(({ cluster }) => cluster)).size]).toEqual([1150, 1002, 612]);
  const names = new Set(items.map(({ replies }) => replies.map(({ tutor, prompt }) => `${tutor} ${prompt}`).join()));
  expect([...names].map((list) => list.split(",").length)).toEqual([5]);
  expect(items[0].replies[1]).toMatchObject({ tutor: "Qwen3-235B-A22B-Instruct-2507", prompt: "pedagogy_following" });
});

test.each([
  ["sequence-id.csv", "t What is 3 x 4?|s Seven?|t Try three rows of four.|s Twelve."],
  ["one-lesson-per-file.csv", "t What is 3 x 4?|s Twelve.|t How do you know?|s I counted."],
  ["sentence-rows.csv", "t Look at the rods.\nWhich is longer?|s The blue one.|t Why?"],
  ["speaker-number.csv", "t What is 3 x 4?|s Seven?|t Try again."],
  ["chat.jsonl", "s Is 3 x 4 seven?|t Try three rows of four."],
  ["sharegpt.json", "s Is 3 x 4 seven?|t Try three rows of four."],
  ["zoom.vtt", "t What is 3 times 4?|s Seven, I think.|t Let's check, Sam.\nDraw three rows of four.", "Ms. Okafor"],
])("%s is one conversation, for an audit and for moments", async (name, expected, tutorSpeaker?) => {
  const show = (turns) => turns.map(({ role, text }) => `${role[0]} ${text}`).join("|");
  expect((await read(`cases/${name}`, { tutorSpeaker })).map(({ turns }) => show(turns))).toEqual([expected]);
  const lessons = await readLessons(`../shared/cases/${name}`, { tutorSpeaker });
  expect(lessons.map(({ turns }) => show(turns))).toEqual([expected]);
});
