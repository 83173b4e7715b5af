import { expect, test } from "vitest";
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
