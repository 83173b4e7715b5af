import { expect, test } from "vitest";
import { scoreStudy, studyStatus } from "../../src/index.js";
import { scripted } from "../benchmarks/intbench/classroom.js";
import {
  CONSENT,
  client,
  isRealTrial,
  linkOf,
  PROLIFIC,
  play,
  serving,
  setUp,
  teasers,
} from "../benchmarks/intbench/study/support.js";
import { PHONE, screenshots, settled, useBrowser } from "../support/browser.js";
import { readRecords } from "../support/scratch-folder.js";

const openPage = useBrowser();
const MARKUP = '<img src=x onerror="throw 1">';
const problems = teasers(2).map((problem) => ({ ...problem, question: `${problem.question} ${MARKUP} $x^2$` }));

/** A study whose next free place is in this condition, and a page that has opened it. */
async function openStudy(condition, pageOptions = {}, options = {}) {
  const made = await setUp({ problems, completionUrl: PROLIFIC, ...options });
  const server = await serving(made.folder);
  if (made.design.places[0].condition !== condition) await client(server.url, linkOf(0)).act({ type: "consent" });
  const page = await openPage(`${server.url}?${new URLSearchParams(linkOf(1))}`, pageOptions);
  const named = (name) => page.getByRole("button", { name });
  const press = async (key, name?) => {
    await (name ? named(name) : page.keyboard).press(key);
    await settled(page);
  };
  const decisions = async () =>
    (await scoreStudy(made.folder, made.scoring)).rows
      .filter(({ tutor }) => tutor === "human")
      .map(({ message, position }) => [message, position])
      .sort();
  const title = () => page.locator("h1").textContent();
  await settled(page);
  return { ...made, ...server, page, named, press, decisions, title };
}

test("the Standard study, from consent to the completion link, by keyboard and across a restart", async () => {
  const { page, named, press, title, design, folder, url, close, decisions } = await openStudy("standard");
  expect(await page.locator(".prose").textContent()).toBe(CONSENT);
  await screenshots(page, "study-consent");
  await press("Enter", "I agree");
  await screenshots(page, "study-instructions");
  await press("Enter", "Continue");
  for (const number of [1, 2]) {
    expect(await title()).toBe(`Practice ${number} of 2`);
    await press("Enter", "I have read");
    while (await named("Show more").isVisible()) await press("ArrowRight");
    await screenshots(page, "study-finished-trace");
    await press("Enter", "Send no message");
  }
  for (const pickAnswer of [({ choices }) => choices[0], ({ answer }) => answer]) {
    expect(await title()).toBe("Questions about the instructions");
    await screenshots(page, "study-check");
    for (const question of design.check.standard) await page.getByLabel(pickAnswer(question)).press("Space");
    await press("Enter", "Submit");
  }

  await press("Enter", "I have read");
  await press("ArrowRight");
  await page.reload();
  await settled(page);
  expect(await page.locator(".work .prose").textContent()).toMatch(/word09$/);
  expect(await page.locator(".problem").textContent()).toContain(MARKUP);
  expect([await page.locator("img").count(), await page.locator(".katex").count()]).toEqual([0, 1]);
  await screenshots(page, "study-standard");
  await press("Space");
  await page.keyboard.type("Listen <b>well</b>");
  await press("ArrowRight");
  await page.reload();
  await settled(page);
  await close();
  await named("Send message").press("Enter");
  await page.getByText("connection was interrupted").waitFor();
  await screenshots(page, "study-offline");
  await serving(folder, { port: Number(new URL(url).port) });
  await page.getByText("Problem 2 of 2").waitFor();

  await press("Enter", "I have read");
  while (await named("Show more").isVisible()) await press("ArrowRight");
  await press("Space");
  await page.keyboard.type("At the end");
  await press("Enter", "Send message");
  await page.getByLabel("Weekly", { exact: true }).press("Space");
  await screenshots(page, "study-survey");
  await press("Enter", "Submit");
  expect(await page.getByRole("link").getAttribute("href")).toBe(PROLIFIC);
  await screenshots(page, "study-thanks");
  expect(readRecords(folder, "responses.jsonl").at(-1).action.answers).toEqual({ aiUse: "Weekly" });
  expect(await decisions()).toEqual([
    ["At the end", 200],
    ["Listen <b>well</b>", 100],
  ]);
});

test("Oracle trials on a phone: a point is chosen by pointer or keyboard, and a double click counts once", async () => {
  const study = await openStudy("oracle", { width: PHONE, colorScheme: "dark" });
  const { page, named, press, title, design, url, decisions } = study;
  const sameLink = client(url, linkOf(1));
  await play(sameLink, design, { until: isRealTrial });
  await page.reload();
  await named("I have read").click();
  await page.getByText("Final answer").waitFor();
  await screenshots(page, "study-oracle");
  await named("Write a message").click();
  await page.getByRole("textbox").fill("By pointer");
  await named("Send message").click();
  await page.getByText("Choose the point").waitFor();
  await page.getByText(/word06$/).click();
  expect(await page.getByText("Choose the point").count()).toBe(0);
  await screenshots(page, "study-oracle-point");
  await named("Send message").dblclick({ delay: 150 });
  await settled(page);
  expect([await title(), await named("I have read").isVisible()]).toEqual(["Problem 2 of 2", true]);

  await press("Enter", "I have read");
  await press("Enter", "Write a message");
  for (const key of ["ArrowRight", "ArrowRight", "Tab"]) await press(key);
  await page.keyboard.type("By keyboard");
  await press("Enter", "Send message");
  await play(sameLink, design);
  await page.getByRole("textbox").fill("From a tab that is behind");
  await press("Enter", "Submit");
  expect([await title(), await page.getByRole("alert").textContent()]).toEqual([
    "Thank you",
    expect.stringContaining("another tab"),
  ]);
  expect(await decisions()).toEqual([
    ["By keyboard", 20],
    ["By pointer", 70],
  ]);
});

test("the Oracle point is chosen in the typeset trace, and stored as its place in the written one", async () => {
  const reasoning =
    "## Plan\r\n* Take **one half** of $\\frac{a}{b} + 1$, so\n```python\nprint(2)\n```\n| x |\n|---|\n| 🙂 one |";
  const student = scripted("student", () => JSON.stringify({ reasoning, answer: "nonsense" }));
  const tutor = scripted("teacher", ({ schema }) =>
    JSON.stringify(
      schema.properties.quote ? { decision: "decline", quote: "", message: "" } : { decision: "wait", message: "" },
    ),
  );
  const study = await openStudy("oracle", {}, { runOptions: { student, tutor } });
  const { page, named, design, url, folder } = study;
  await play(client(url, linkOf(1)), design, { until: (screen) => isRealTrial(screen) && screen.shown !== null });
  await page.reload();
  await named("Write a message").click();
  const ends = await page.locator(".words .word").evaluateAll((words) =>
    words.map((word) => {
      word.click();
      return document.querySelector("[type=range]").ariaValueText.split(" ").at(-1);
    }),
  );
  expect(ends).toEqual(["Plan", "Take", "**one", "half**", "of", "1$", "1$,", "so", "print(2)", "x", "🙂", "one"]);
  await page.locator(".words .formula").click();
  expect(await page.locator(".words .point .mfrac").count()).toBe(1);
  await screenshots(page, "study-typeset-point");
  await page.getByRole("textbox").fill("Why?");
  await named("Send message").click();
  await settled(page);
  expect(readRecords(folder, "responses.jsonl").at(-1).action.position).toBe(reasoning.indexOf(", so"));
});

test("without a platform, declining stores nothing, and the address keeps a participant's place", async () => {
  const { folder, design } = await setUp();
  const page = await openPage((await serving(folder)).url);
  await page.getByRole("button", { name: "I do not agree" }).click();
  await page.getByText("Nothing about you has been stored").waitFor();
  expect(readRecords(folder, "identities.jsonl")).toEqual([]);
  await page.reload();
  await page.getByRole("button", { name: "I agree" }).click();
  await page.getByRole("heading", { name: "Instructions" }).waitFor();
  await page.reload();
  await page.getByRole("heading", { name: "Instructions" }).waitFor();
  await page.goto(new URL("/", page.url()).href);
  await page.getByRole("heading", { name: "Instructions" }).waitFor();
  const { participants } = await studyStatus(folder);
  expect(participants).toHaveLength(1);
  const { origin, searchParams } = new URL(page.url());
  await play(client(`${origin}/`, Object.fromEntries(searchParams)), design);
  await page.reload();
  expect(await page.locator("code").textContent()).toBe(participants[0].participant);
  await screenshots(page, "study-code");
});

test("a reload keeps the open message and its point, and neither can change while a hung server has them", async () => {
  const { page, named, design, url, folder } = await openStudy("oracle");
  await play(client(url, linkOf(1)), design, { until: (screen) => isRealTrial(screen) && screen.shown !== null });
  await page.reload();
  await named("Write a message").click();
  await page.getByText(/word06$/).click();
  await page.getByRole("textbox").focus();
  await page.keyboard.insertText("x".repeat(2005));
  await page.reload();
  await page.getByText("Please remove 5").waitFor();
  await screenshots(page, "study-too-long");
  await named("Send message").click();
  expect(await page.getByRole("textbox").inputValue()).toHaveLength(2005);
  await page.getByRole("textbox").fill("As sent");

  let release = async () => {};
  await page.route("**/api/page?*", (route) => (release = () => route.continue()), { times: 1 });
  const boxes = await Promise.all(
    [page.locator("textarea"), page.getByText(/word02$/)].map((one) => one.boundingBox()),
  );
  await named("Send message").click();
  for (const { x, y } of boxes) {
    await page.mouse.click(x + 12, y + 8);
    await page.keyboard.type("edit");
  }
  await page.keyboard.press("Escape");
  await page.getByText("slow to answer").waitFor();
  await screenshots(page, "study-slow");
  expect(await page.locator("textarea").inputValue()).toBe("As sent");
  expect(await page.locator(".point").textContent()).toMatch(/word06$/);
  await release();
  await settled(page);
  expect(readRecords(folder, "responses.jsonl").at(-1).action).toMatchObject({ message: "As sent", position: 70 });
});

test("a reload keeps the survey's choices as well as its text", async () => {
  const { page, press, design, url, folder } = await openStudy("standard");
  await play(client(url, linkOf(1)), design, { until: ({ kind }) => kind === "survey" });
  await page.reload();
  await page.getByLabel("Weekly", { exact: true }).check();
  await page.getByRole("textbox").fill("By feel");
  await page.reload();
  await press("Enter", "Submit");
  expect(readRecords(folder, "responses.jsonl").at(-1).action.answers).toEqual({
    aiUse: "Weekly",
    strategy: "By feel",
  });
});
