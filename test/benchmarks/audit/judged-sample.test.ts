import { expect, test } from "vitest";
import { verify } from "../../../src/index.js";
import { mockEndpoint } from "../../support/mock-endpoint.js";
import { scratchFile } from "../../support/scratch-folder.js";
import { audited, chat, figures } from "./support.js";

const log = (month, length) =>
  Array.from({ length }, (_, at) => chat(`${month}${at}`, [`Sum ${month} ${at}`, "Again."], { month }));
const file = (...records) => scratchFile("more.jsonl", records.flat());

/** A judge has read 20 of the 100 turns of month "a". */
async function judgedAudit() {
  const codebook = scratchFile("codes.csv", "code,definition\nretry,Asks again.\n");
  const judge = (await mockEndpoint()).model("judge");
  const { out, data, again } = await audited(log("a", 100), { judge, codebook, limit: 20 });
  const judged = async () => (await figures(out, "code_retry", { by: "month" })).map(({ n }) => n);
  return { out, data, judged, again: (more) => again({ judge, ...more }) };
}

test("resuming keeps to the judge's sample, with or without the data", async () => {
  const { again, data, judged } = await judgedAudit();
  for (const more of [{}, { limit: 20 }, { data }]) {
    await again(more);
    expect(await judged()).toEqual([20]);
  }
});

test.each([
  ["alone", []],
  ["after the old ones", log("a", 100)],
])("the judge reads the same share of turns that are added %s", async (_, old) => {
  const { out, again, judged } = await judgedAudit();
  const data = file(old, log("b", 30));
  for (const more of [{ data }, { data, limit: 20 }, {}]) {
    await again(more);
    expect(await judged()).toEqual([20, 6]);
  }
  expect(await figures(out, "words_per_turn")).toMatchObject([{ n: 130, missing: 0 }]);
  expect(await verify(out)).toMatchObject({ verdict: "verified" });
});

test("a file too small for any turn to be drawn is still measured", async () => {
  const { out, again, judged } = await judgedAudit();
  await again({ data: file(log("b", 2)) });
  expect(await judged()).toEqual([20]);
  expect(await figures(out, "words_per_turn")).toMatchObject([{ n: 102 }]);
});

test("the limit caps what a larger file costs, and is raised for the whole run alike", async () => {
  const { again, judged } = await judgedAudit();
  const data = file(log("b", 200));
  await expect(again({ data })).rejects.toThrow(/Give a `limit` of 40/);
  await again({ data, limit: 40 });
  expect(await judged()).toEqual([20, 40]);
  await expect(again({ data, limit: "all" })).rejects.toThrow(/leave out `data`/);
  await again({ limit: "all" });
  expect(await judged()).toEqual([100, 200]);
});
