// Remakes the screenshots in docs/images, from the starter data and the sample runs. Needs Chromium.
//   npm run build && node scripts/screenshots.js
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import sharp from "sharp";
import { createStudy, report, run, serveLabelling, serveStudy, serveViewer } from "../dist/index.js";
import { launchChromium } from "../test/support/chromium.js";

const WIDTH = 1100;
const root = mkdtempSync(join(tmpdir(), "screenshots-"));
const browser = await launchChromium();
const servers = [];

async function open(url, height = 720) {
  const page = await browser.newPage({ viewport: { width: WIDTH, height } });
  await page.goto(url);
  return page;
}

async function addressOf(starting) {
  servers.push(await starting);
  return servers.at(-1).url;
}

async function save(name, page, shown) {
  await page.locator(shown).first().waitFor();
  await page.mouse.move(0, 0);
  await page.evaluate("document.fonts.ready");
  await sharp(await page.screenshot())
    .png({ palette: true, colours: 64, dither: 0 })
    .toFile(`docs/images/${name}.png`);
}

try {
  const audit = await run("audit", { out: join(root, "starter") });
  await save("viewer", await open(await addressOf(serveViewer(audit.folder)), 800), ".episodes a");
  await report(audit, { out: join(root, "report.html") });
  await save("report", await open(pathToFileURL(join(root, "report.html")).href, 800), "article");

  const tasks = join(root, "tutorbench-sample");
  cpSync("data/runs/tutorbench-sample", tasks, { recursive: true });
  const viewer = await open(await addressOf(serveViewer(tasks)), 900);
  await viewer.getByRole("link", { name: "calculus-chain" }).click();
  await save("viewer-episode", viewer, "article");
  const labelling = await open(`${await addressOf(serveLabelling(tasks, { size: 10 }))}?rater=Rater+1`);
  await save("labelling", labelling, ".material .prose");

  const [out, consent] = ["study", "consent.txt"].map((name) => join(root, name));
  writeFileSync(consent, "A stand-in for a consent text.");
  const design = { out, consent, limit: 3, trials: 3, responses: 1, simulated: true };
  await createStudy("test/fixtures/recorded/intbench-smollm2-360m", design);
  const study = await open(await addressOf(serveStudy(out, { port: 0 })), 680);
  for (const name of ["I agree", "Continue", "I have read", "Write a message"]) {
    await study.getByRole("button", { name }).click();
  }
  await study.locator(".word", { hasText: "piece," }).click();
  await study.getByRole("textbox").fill("Draw the rope. How many cuts make two pieces?");
  await save("study", study, "textarea");
} finally {
  await browser.close();
  await Promise.all(servers.map(({ close }) => close()));
  rmSync(root, { recursive: true });
}
