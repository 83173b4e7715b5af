import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { report } from "../../src/index.js";
import { judged, logs } from "../benchmarks/audit/judge/support.js";
import { sixTutors } from "../sharing/six-tutors.js";
import { LAPTOP, useBrowser } from "../support/browser.js";
import { stoppedRun } from "../web/runs.js";

const openPage = useBrowser();

/** The width inside a sheet's usual margins. */
const A4 = 680;
/** Firefox cannot be told to use the print styles. */
const CAN_PRINT = process.env.TEST_BROWSER !== "firefox";

const overflowing = (page) =>
  page.evaluate(() => {
    for (const part of document.querySelectorAll("details")) part.open = true;
    const edge = document.body.getBoundingClientRect().right;
    return [...document.querySelectorAll("table")]
      .filter((table) => table.getBoundingClientRect().right > edge + 1)
      .map((table) => table.rows[0]?.textContent);
  });

test.runIf(CAN_PRINT)(
  "with long names, an audit's report opens on a turn and its reason, and prints every estimate",
  async () => {
    const long = `accounts/school/models/${"tutorfinetune".repeat(7)}`;
    const models = (model) => ({
      tutor: [model(`${long}-a`), model(`${long}-b`)],
      judge: [model(long), model("lenient")],
    });
    const page = await openPage(pathToFileURL(await report((await judged(logs(), models)).result)).href);
    const reason = await page.getByText("On notices.").first().boundingBox();
    expect(reason!.y + reason!.height).toBeLessThan(800);
    await page.setViewportSize({ width: A4, height: 1000 });
    await page.emulateMedia({ media: "print" });
    const everyEstimate = page.locator("details", { hasText: "Every estimate" }).locator("table").first();
    expect(await everyEstimate.evaluate((table) => table.checkVisibility())).toBe(true);
    expect(await overflowing(page)).toEqual([]);
    await page.setViewportSize({ width: LAPTOP, height: 800 });
    await page.emulateMedia({ media: "screen" });
    expect(await overflowing(page)).toEqual([]);
  },
);

test.each(["moments", "tutorbench", "intbench"] as const)(
  "a report of six tutors on %s opens on one screen, and keeps its numbers on the page",
  async (benchmark) => {
    const page = await openPage(pathToFileURL(await report(await sixTutors(benchmark))).href, { width: LAPTOP });
    const opening = await page.locator("header").boundingBox();
    expect(opening!.y + opening!.height).toBeLessThanOrEqual(800);
    expect(await overflowing(page)).toEqual([]);
    if (!CAN_PRINT) return;
    await page.setViewportSize({ width: A4, height: 1000 });
    await page.emulateMedia({ media: "print" });
    expect(await overflowing(page)).toEqual([]);
  },
);

test("the report of a stopped run tells played rows from those not yet run", async () => {
  const page = await openPage(pathToFileURL(await report((await stoppedRun()).folder)).href);
  const rowsWith = async (reason) => {
    const counts = await page.locator("tr", { hasText: reason }).locator("> :nth-last-child(2)").allTextContents();
    return counts.reduce((sum, count) => sum + Number(count), 0);
  };
  expect([await rowsWith("played; awaits strategies"), await rowsWith("not yet run")]).toEqual([3, 1]);
  expect(await page.locator("body").textContent()).toMatch(/0 of its 4 rows are done.*No row is missing/s);
});
