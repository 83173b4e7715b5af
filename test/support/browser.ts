// A real browser for the tests in test/browser (`npm run test:browser`). At the top of a test file:
//
//   const openPage = useBrowser();
//   test("...", async () => {
//     const page = await openPage(server.url, { width: PHONE, colorScheme: "dark" });
//     await screenshots(page, "name");
//   });
//
// Each page has its own cookies and closes with its test. A script error, a breach of the Content-Security-Policy or
// a request to another origin or folder fails the test. Chromium is the one on PATH, or at CHROMIUM_PATH. The project
// "firefox" runs the same tests in Firefox.
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium, launchFirefox } from "./chromium.js";

export const LAPTOP = 1366;
export const PHONE = 375;
export const IN_FIREFOX = process.env.TEST_BROWSER === "firefox";

export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await (IN_FIREFOX ? launchFirefox() : launchChromium());
  });
  afterAll(() => browser?.close());

  return async (url: string, { width = LAPTOP, colorScheme = "light" as "light" | "dark" } = {}) => {
    const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme });
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => {
      const isOwn = request.isNavigationRequest() || request.url().startsWith(new URL(".", url).href);
      if (!isOwn) faults.push(`request to ${request.url()}`);
    });
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Waits until the viewer or the study has drawn its answer to the last action. */
export const settled = (page: Page) => page.locator("[aria-busy=false]").waitFor();

/** Checks that the page fits a laptop and a phone. With SCREENSHOTS=folder, saves it at both widths, light and dark. */
export async function screenshots(page: Page, name: string) {
  const before = page.viewportSize()!;
  for (const width of [LAPTOP, PHONE]) {
    await page.setViewportSize({ width, height: before.height });
    for (const colorScheme of process.env.SCREENSHOTS && !IN_FIREFOX ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      const path = join(process.env.SCREENSHOTS!, `${name}-${width}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true });
    }
    expect(await page.evaluate("document.documentElement.scrollWidth"), `${name} is too wide`).toBeLessThanOrEqual(
      width,
    );
  }
  await page.setViewportSize(before);
}
