import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { report } from "../../src/index.js";
import { sixTutors } from "../sharing/six-tutors.js";
import { LAPTOP, useBrowser } from "../support/browser.js";
import { stoppedRun } from "../web/runs.js";

const openPage = useBrowser();

test.each(["moments", "tutorbench", "intbench"] as const)(
  "a report of six tutors on %s opens on one screen, and keeps its numbers on the page",
  async (benchmark) => {
    const page = await openPage(pathToFileURL(await report(await sixTutors(benchmark))).href, { width: LAPTOP });
    const opening = await page.locator("header").boundingBox();
    expect(opening!.y + opening!.height).toBeLessThanOrEqual(800);
    const overflowing = () =>
      page.evaluate(() => {
        for (const part of document.querySelectorAll("details")) part.open = true;
        const edge = document.body.getBoundingClientRect().right;
        return [...document.querySelectorAll("table")]
          .filter((table) => table.getBoundingClientRect().right > edge)
          .map((table) => table.rows[0]?.textContent);
      });
    expect(await overflowing()).toEqual([]);
    // The width of A4's text. Firefox cannot be told to use the print styles.
    if (process.env.TEST_BROWSER === "firefox") return;
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 680, height: 800 });
    expect(await overflowing()).toEqual([]);
  },
);

test("the report of a stopped run tells played rows from those not yet run", async () => {
  const page = await openPage(pathToFileURL(await report((await stoppedRun()).folder)).href);
  const rowsWith = async (reason) => {
    const counts = await page.locator("tr", { hasText: reason }).locator("> :nth-last-child(2)").allTextContents();
    return counts.reduce((sum, count) => sum + Number(count), 0);
  };
  expect([await rowsWith("played; awaits strategies"), await rowsWith("not_run")]).toEqual([3, 1]);
  expect(await page.locator("body").textContent()).toMatch(/Of 4 rows, 1 lacked.*still to come for 3 played rows/);
});
