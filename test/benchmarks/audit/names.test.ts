import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { run, verify } from "../../../src/index.js";
import { mockEndpoint } from "../../support/mock-endpoint.js";
import { scratchFile, scratchFolder } from "../../support/scratch-folder.js";
import { audited, chat, everythingIn } from "./support.js";

/** Only the roster knows Thandeka, who is a classmate, and Ignatius, who is in no conversation. */
const PLANTED = /perpetua|okonkwo|thandeka|ignatius|example\.org|555-123|class-7b/i;
const lesson = (id) =>
  chat(
    id,
    ["thandeka got 12. mail p.o@example.org or call 555-123-4567", "Nearly, Perpetua. What is 3 × 5?", "15", "Yes."],
    { student: "Perpetua Okonkwo", answer: "15", note: "Perpetua sat next to Thandeka all week" },
  );
const roster = () => scratchFile("class-7b.txt", "Thandeka Dlamini\nIgnatius Brandt\n");

test("no name, roster or roster's path is stored or sent", async () => {
  const { model, requests } = await mockEndpoint();
  const replies = scratchFile("ours.jsonl", [
    { item: "perpetua-1#1", reply: "Perpetua, ask Thandeka about 3 × 5." },
    { item: "perpetua-1#2", reply: "Well done, Miss Okonkwo." },
  ]);
  const options = { roster: roster(), tutor: [model("tutor"), replies], judge: model("judge") };
  const { out, result } = await audited([lesson("perpetua-1")], options);
  expect(result.rows.map(({ missing }) => missing)).toEqual(Array(6).fill(null));
  const [, standIn] = /Nearly, (\w+)\./.exec(everythingIn(out));
  for (const text of [everythingIn(out), JSON.stringify(requests)]) {
    expect(text).toContain(`${standIn}, ask `);
    expect(text).toContain("What is 3 × 5?");
    expect(text).not.toMatch(PLANTED);
    expect(text).not.toContain(dirname(options.roster));
  }
  expect(await verify(out)).toMatchObject({ verdict: "verified", faults: [] });
});

test("the speakers of a folder of transcripts are in no file or request, nor is a lesson's file name", async () => {
  const { model, requests } = await mockEndpoint();
  const [data, out] = [scratchFolder(), scratchFolder()];
  const lines = ["Perpetua Okonkwo: is it 12, mr brandt", "Ignatius Brandt: Nearly, Perpetua. What is 3 × 5?"];
  writeFileSync(join(data, "Perpetua_Okonkwo_week1.txt"), [...lines, ...lines].join("\n"));
  const { rows } = await run("audit", { data, out, tutorSpeaker: "Ignatius Brandt", judge: model("judge") });
  expect(rows.map(({ missing }) => missing)).toEqual([null, null]);
  expect(everythingIn(out) + JSON.stringify(requests)).not.toMatch(new RegExp(`${PLANTED.source}|brandt`, "i"));
});

test("a run is extended without its roster only where no name could get in", async () => {
  const { model, requests } = await mockEndpoint();
  const { out, again, data, result } = await audited([lesson("a")], { roster: roster() });
  const april = scratchFile("april.jsonl", [lesson("b")]);
  const tutor = scratchFile(
    "ours.jsonl",
    result.rows.map(({ item }) => ({ item, reply: "Ask Thandeka, Perpetua." })),
  );
  await expect(again({ data: april })).rejects.toThrow(/give `roster`/);
  await expect(again({ data: april, keepNames: true })).rejects.toThrow();
  await expect(again({ keepNames: true, tutor })).rejects.toThrow(/keepNames/);
  await expect(again({ tutor })).rejects.toThrow(/give `data` too/);
  await again({ data, tutor, roster: roster() });
  expect((await again({ data: april, roster: roster() })).items).toHaveLength(4);
  await again({ judge: model("judge") });
  expect(requests.length).toBeGreaterThan(0);
  expect(everythingIn(out) + JSON.stringify(requests)).not.toMatch(PLANTED);
});

test("a roster is refused by a run that already holds text without one", async () => {
  const { again, data } = await audited([lesson("a")]);
  await expect(again({ data, roster: roster() })).rejects.toThrow(/roster/i);
});

test("keepNames stores and sends the text as it is", async () => {
  const { model, requests } = await mockEndpoint();
  const { out } = await audited([lesson("a")], { keepNames: true, tutor: model("tutor") });
  for (const text of [everythingIn(out), JSON.stringify(requests)])
    expect(text).toMatch(/p\.o@example\.org.*Nearly, Perpetua/);
});
