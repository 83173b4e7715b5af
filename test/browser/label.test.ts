import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serveLabelling } from "../../src/index.js";
import { runClassroom } from "../benchmarks/intbench/classroom.js";
import { IN_FIREFOX, screenshots, useBrowser } from "../support/browser.js";
import { readRecords, scratchFolder } from "../support/scratch-folder.js";
import { client, momentsRun, tutorbenchRun } from "../web/runs.js";

const openPage = useBrowser();
const sees = (page, text) => page.getByText(text).first().waitFor();
const saved = (folder) => readRecords(folder, "labels.jsonl").map(({ label }) => label);

test("a rater labels by keyboard, undoes, resumes and finishes", async () => {
  const { folder } = await momentsRun();
  const page = await openPage((await client(serveLabelling(folder, { size: 2 }))).url);
  await page.getByLabel("Your name").fill("Ana");
  await screenshots(page, "label-start");
  await page.keyboard.press("Enter");
  await sees(page, "number 1 of 2 · 0 done");
  await page.keyboard.type("21");
  await sees(page, "1 done");
  await screenshots(page, "label-moment");
  await page.keyboard.press("Enter");
  await sees(page, "number 2 of 2");
  await page.keyboard.press("u");
  await sees(page, "number 1 of 2 · 0 done");
  expect(await page.getByRole("button", { pressed: true }).allTextContents()).toEqual(["2 rigor"]);
  await page.keyboard.press("2");
  await sees(page, "1 done");
  await page.reload();
  await sees(page, "number 2 of 2 · 1 done");
  await page.getByRole("button", { name: "both" }).dblclick();
  await page.getByRole("button", { name: "yes" }).dblclick();
  await sees(page, "You have labelled everything");
  expect(saved(folder)).toEqual(["rigor", "yes", null, "no", "both", "yes"]);
});

test("an answer that the server did not get is not shown as given, and can be given after a restart", async () => {
  const { folder } = await tutorbenchRun();
  const team = { rater: ["Ana", "Ben"] };
  const first = await client(serveLabelling(folder, team));
  const page = await openPage(first.url);
  await page.getByRole("link", { name: "Ben" }).click();
  for (let position = 1; ; position++) {
    await sees(page, `number ${position} of`);
    if (await page.locator("img").count()) break;
    await page.keyboard.press("n");
  }
  await page.locator("img").evaluate((image) => image.decode());
  await screenshots(page, "label-task");
  await first.close();
  await page.keyboard.press("1");
  await sees(page, "That answer is not saved");
  expect(await page.getByRole("button", { pressed: true }).count()).toBe(0);
  await client(serveLabelling(folder, { ...team, port: Number(new URL(first.url).port) }));
  await page.keyboard.press("r");
  await page.getByRole("button", { pressed: true }).waitFor();
  expect(saved(folder).filter(Boolean)).toEqual(["yes"]);
});

test("Int-Bench raters are asked for a message's categories and about a transfer item", async () => {
  const { folder } = await runClassroom({ domain: "math", condition: "standard" });
  const page = await openPage(`${(await client(serveLabelling(folder))).url}?rater=Ana`);
  await sees(page, "Which category best captures");
  await page.getByRole("button", { name: /^Encourage: urges/ }).click();
  await page.getByRole("button", { pressed: true }).waitFor();
  await screenshots(page, "label-message");
  // Firefox's driver sends a double click as two single ones.
  await page.getByRole("button", { name: /^Next/ }).click({ clickCount: IN_FIREFOX ? 1 : 2 });
  await sees(page, "the same specific skill");
  await page.keyboard.press("2");
  await sees(page, "number 2 of 4 · 1 done");
  expect(readRecords(folder, "labels.jsonl")).toMatchObject([
    { verdict: "strategy", label: "persistence" },
    { verdict: "reveal", label: null },
    { verdict: "same skill", rater: "Ana", label: "no" },
  ]);
});

const pressed = (page) => page.getByRole("button", { pressed: true }).allTextContents();

test("the keys that follow a dropped request answer nothing, and trying again sends the dropped answer", async () => {
  const { folder } = await momentsRun();
  const page = await openPage(`${(await client(serveLabelling(folder))).url}?rater=Ana`);
  await sees(page, "number 1 of");
  await page.route("**/api/label", (route) => route.abort(), { times: 1 });
  await page.keyboard.type("31");
  await sees(page, "That answer is not saved");
  await page.keyboard.type("2n1");
  await screenshots(page, "label-dropped");
  await page.keyboard.type("r2");
  await sees(page, "1 done");
  expect(saved(folder)).toEqual(["both", "no"]);
});

test("a stale tab stores the answer that it shows, and catches up when it is used again", async () => {
  const { folder } = await momentsRun();
  const server = await client(serveLabelling(folder));
  const page = await openPage(`${server.url}?rater=Ana`);
  await page.getByRole("button", { name: "both" }).click();
  await page.getByRole("button", { pressed: true }).waitFor();
  const [action, excess] = (await server.get("sheet", { rater: "Ana" })).questions;
  await server.post("label", { rater: "Ana", question: action.id, label: "rigor" });
  await server.post("label", { rater: "Ana", question: excess.id, label: "no" });
  await page.getByRole("button", { name: "both" }).click();
  await expect.poll(() => pressed(page)).toEqual(["3 both", "2 no"]);
  expect(saved(folder)).toEqual(["both", "rigor", "no", "both"]);
  await server.post("label", { rater: "Ana", question: excess.id, label: "yes" });
  await page.evaluate("dispatchEvent(new Event('focus'))");
  await expect.poll(() => pressed(page)).toEqual(["3 both", "1 yes"]);
});

test("on the recorded Int-Bench run, any sheet is one step away, with the student's answer in view", async () => {
  const folder = scratchFolder();
  cpSync("test/fixtures/recorded/intbench-smollm2-360m", folder, { recursive: true });
  const server = await client(serveLabelling(folder));
  const page = await openPage(`${server.url}?rater=Ana`);
  await sees(page, "number 1 of 36");
  for (const position of [36, 20, 7, 2, 1]) {
    await page.getByLabel("Sheet number").click();
    await page.keyboard.type(String(position));
    await page.keyboard.press("Enter");
    await sees(page, `number ${position} of`);
    const last = page.locator(".material > h3").last();
    expect(await last.textContent()).toMatch(/^(STUDENT'S ANSWER|TEACHER'S MESSAGE|SECOND REFERENCE ANSWER)$/);
    expect((await last.boundingBox()).y).toBeLessThan(740);
    if (position === 2) await screenshots(page, "label-grade");
  }
  await page.keyboard.press("1");
  await page.getByRole("button", { pressed: true }).waitFor();
});

test("after a kill and a restart, each rater has their own answers, at the same address", async () => {
  const { folder } = await tutorbenchRun();
  const first = await client(serveLabelling(folder, { size: 4, rater: ["राम", "रीमा"], overlap: 1 }));
  const page = await openPage(first.url);
  await page.getByRole("link", { name: "राम" }).click();
  await sees(page, "number 1 of 4");
  await page.keyboard.press("1");
  await page.getByRole("button", { pressed: true }).waitFor();
  await first.close();
  appendFileSync(join(folder, "labels.jsonl"), '{"case":"k1","ra');
  await client(serveLabelling(folder));
  await page.reload();
  await sees(page, "number 1 of 4");
  expect(await pressed(page)).toEqual(["1 yes"]);
  await page.goto(first.url);
  await page.getByRole("link", { name: "रीमा" }).click();
  await sees(page, "number 1 of 4");
  expect(await pressed(page)).toEqual([]);
});

test("raters see where they disagree, and settle it", async () => {
  const { folder } = await momentsRun();
  const server = await client(serveLabelling(folder));
  const page = await openPage(`${server.url}?rater=Ana&view=disagreements`);
  await sees(page, "Raters agree on every question");
  const [{ id: question }] = (await server.get("sheet", { rater: "Ana" })).questions;
  await server.post("label", { rater: "Ana", question, label: "both" });
  await server.post("label", { rater: "Ben", question, label: "rigor" });
  await page.getByRole("link", { name: "Your own labels" }).click();
  await page.getByRole("link", { name: "Disagreements" }).click();
  await page.getByRole("button", { name: /rigor\s*Ben/ }).click();
  await sees(page, "You have settled everything");
  await screenshots(page, "label-disagreement");
  expect(readRecords(folder, "labels.jsonl").at(-1)).toMatchObject({ rater: "Ana", label: "rigor", settles: true });
});
