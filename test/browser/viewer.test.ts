import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { exportViewer, exportWithoutText, serveViewer } from "../../src/index.js";
import { judged } from "../benchmarks/audit/judge/support.js";
import { PROBLEMS, runClassroom, scripted as scriptedBy } from "../benchmarks/intbench/classroom.js";
import { scripted } from "../benchmarks/moments/fixtures.js";
import { screenshots, settled, useBrowser } from "../support/browser.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { client, HINT, MARKUP, momentsRun, stoppedRun, tutorbenchRun } from "../web/runs.js";

const openPage = useBrowser();
const view = async (made, query = "") => openPage((await client(serveViewer((await made).folder))).url + query);

/** The text may be there already, from before the last action. */
async function sees(page, text) {
  await settled(page);
  await page.getByText(text).first().waitFor();
}

test("an estimate leads to its episodes, and one of them to its cut, replay and reasons, by keyboard", async () => {
  const page = await view(momentsRun());
  await page
    .locator("#estimates tr", { hasText: /hinter-7b.*aware/ })
    .getByRole("link")
    .first()
    .press("Enter");
  await sees(page, /^3 episodes behind this estimate$/);
  expect(await page.locator(".episodes li").allTextContents()).toEqual(
    Array(3).fill(expect.stringMatching(/hinter-7b · aware.*Calls for: scaffolding/s)),
  );
  expect(await page.locator(".episodes li").first().textContent()).toContain("of 8? Try it. <img");
  await screenshots(page, "list");

  const links = await page.locator(".episodes a").allTextContents();
  await page.locator(".episodes a").first().press("Enter");
  await sees(page, /Cut after turn \d+: the moment calls for scaffolding/);
  const replay = page.locator("article .said.tutor");
  expect(await replay.textContent()).toContain(MARKUP);
  expect(await replay.locator("img, b").count()).toBe(0);
  expect(await replay.locator(".katex .mfrac").count()).toBe(1);
  expect(await replay.locator("pre").textContent()).toBe("print(2**3 + 4**2)");
  await sees(page, "What the tutor did");

  await page.keyboard.press("n");
  await page.getByRole("heading", { name: links[1] }).waitFor();
  await page.getByLabel("Side by side with").selectOption({ label: "teller-9b · aware" });
  await sees(page, "The answer is six.");
  await page.reload();
  await sees(page, "The answer is six.");
  const [left, right] = await Promise.all([0, 1].map((at) => page.locator("article").nth(at).boundingBox()));
  expect(right.y).toBe(left.y);
  await screenshots(page, "moment");
  await page.locator("article").first().getByText("All columns").click();
  await page.keyboard.press("p");
  await page.getByRole("heading", { name: links[0] }).waitFor();
  expect(await page.locator("article h2").allTextContents()).toEqual(["hinter-7b · aware", "teller-9b · aware"]);
  expect(await page.locator("article details[open] pre").count()).toBe(1);
  await page.keyboard.press("n");
  await page.getByRole("heading", { name: links[1] }).waitFor();
  await page.keyboard.press("b");
  await sees(page, /^3 episodes behind this estimate$/);
  expect(await page.locator(":focus").textContent()).toBe(links[1]);
});

test("filters and search live in the address, and Back restores them", async () => {
  const made = await momentsRun();
  const told = made.rows.filter(({ tutor, missing }) => tutor === "teller-9b" && !missing).length;
  const page = await view(made);
  await sees(page, /^24 episodes$/);
  await page.keyboard.press("/");
  await page.keyboard.type("answer is SIX");
  await sees(page, `${told} of 24 episodes`);
  await page.getByLabel("Mode").selectOption("plain");
  await sees(page, `${told / 2} of 24 episodes`);
  await page.goBack();
  await sees(page, `${told} of 24 episodes`);
  await page.reload();
  await sees(page, `${told} of 24 episodes`);
  expect(await page.getByLabel("Search").inputValue()).toBe("answer is SIX");
  await page.goto(new URL("/?estimate=unknown", page.url()).href);
  await sees(page, "no such estimate");
});

test("a TutorBench task shows its image and a verdict for each criterion", async () => {
  const made = await tutorbenchRun();
  const page = await view(made, "?by.modality=multimodal");
  await page.locator(".episodes a").first().click();
  await page.locator("img").evaluate((image) => image.decode());
  const { verdicts, score } = made.rows.find(({ modality }) => modality === "multimodal");
  const shown = await page.locator(".verdict > .badge").allTextContents();
  expect(shown.map((word) => ["met", "obeyed"].includes(word))).toEqual(verdicts.map(({ passed }) => passed));
  const points = [...(await page.locator("article").textContent()).matchAll(/Points: (-?\d) of (\d)/g)];
  const [earned, possible] = [1, 2].map((part) => points.reduce((sum, found) => sum + Number(found[part]), 0));
  expect(Math.max(0, earned) / possible).toBe(score);
  await screenshots(page, "task");
  const { width } = await page.locator("img").boundingBox();
  await page.getByTitle("Enlarge the image").press("Enter");
  await page.locator("dialog img").evaluate((image) => image.decode());
  expect((await page.locator("dialog img").boundingBox()).width).toBeGreaterThan(width);
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
});

test("an Int-Bench run is followed as it grows, and shows where the teacher stepped in", async () => {
  const made = await runClassroom({ domain: "math" });
  const page = await view(made);
  await sees(page, /^4 episodes$/);
  await page.getByLabel("Search").fill("Problem");
  await page.locator("#warnings").evaluate((details) => details.setAttribute("open", ""));
  await made.again({ domain: undefined });
  await sees(page, /^12 episodes$/);
  expect(await page.locator("#warnings[open]").count()).toBe(1);
  expect(await page.locator(":focus").inputValue()).toBe("Problem");
  await screenshots(page, "intbench-list");
  await page.getByRole("link", { name: "m2" }).first().click();
  await sees(page, "The teacher steps in at character 120 of 120");
  await screenshots(page, "intbench");
});

test("reference code is shown as code, and a formula that the teacher cuts is set on both sides", async () => {
  const reasoning = `So $\\frac{1}{2} + ${"x + ".repeat(30)}1$ it is.`;
  const student = scriptedBy("student", () => JSON.stringify({ reasoning, answer: "1" }));
  const tutor = scriptedBy("teacher", () => JSON.stringify({ decision: "intervene", message: "Stop." }));
  const page = await view(
    runClassroom({ student, tutor, condition: "standard", scorer: "placebo" }),
    "?by.domain=code",
  );
  await page.locator(".episodes a").first().click();
  await page.locator("summary", { hasText: "Reference" }).click();
  await page.locator("details pre").waitFor();
  for (const half of ["student", "aside"]) {
    expect(await page.locator(`article .said.${half}`).first().locator(".mfrac").count()).toBe(1);
  }
});

test("mathematics that is broken, defines macros, links out or is too long stays text", async () => {
  const parts = ["$\\frac{1$", "$\\def\\a{x}\\a$", "$\\href{/away}{here}$", "$50% + 1$", "$y+1$ ".repeat(5000)];
  const page = await view(tutorbenchRun({ limit: 1, tutor: scripted("odd", () => parts.join("\n")) }));
  await page.locator(".episodes a").click();
  const reply = page.locator("article .said.tutor");
  expect(await reply.textContent()).toContain(`${parts[0]}\n${parts[1]}\n`);
  expect(await reply.locator("a").count()).toBe(0);
  expect(await reply.locator(".katex-html").nth(1).textContent()).toBe("50%+1");
  expect(await reply.locator(".katex").count()).toBeLessThan(4100);
});

test("sorting, the 'answer changed' filter and a breakdown by the user's column are a menu each", async () => {
  const page = await view(runClassroom());
  const listed = () => page.locator(".episodes a").allTextContents();
  await page.getByLabel("Condition").selectOption("standard");
  await page.getByLabel("Answer changed").selectOption("yes");
  await page.getByLabel("Sort", { exact: true }).selectOption("highest");
  await settled(page);
  expect(await listed()).toEqual(["m2", "c2", "t2", "m1"]);
  await page.getByLabel("Sort by column").selectOption("traceLength");
  await sees(page, "traceLength: 200");
  expect((await listed())[0]).toBe("m1");

  const problems = PROBLEMS.map((problem) => ({ ...problem, school: problem.domain === "math" ? "north" : "south" }));
  const own = await view(runClassroom({ problems, condition: "standard" }));
  await own.getByLabel("Show").selectOption({ label: "By school" });
  await own.locator("#estimates tr", { hasText: "school: north" }).getByRole("link").first().click();
  await sees(own, "2 episodes behind this estimate");
});

test("two runs open on their largest change, and Next keeps them side by side", async () => {
  const runOf = (text) => tutorbenchRun({ limit: 3, tutor: scripted("tutor", () => text) });
  const runs = [await runOf("Try it."), await runOf("It is two and no more.")];
  const page = await openPage((await client(serveViewer(runs.map(({ folder }) => folder)))).url);
  await sees(page, /^3 episodes$/);
  const changes = runs[0].rows.map(({ item, score }, at) => ({ item, size: Math.abs(score - runs[1].rows[at].score) }));
  const order = changes.sort((left, right) => right.size - left.size).map(({ item }) => item);
  expect(await page.locator(".episodes a").allTextContents()).toEqual(order);
  await screenshots(page, "two-runs");
  await page.locator(".episodes a").first().click();
  await page.getByRole("heading", { name: order[0] }).waitFor();
  await page.keyboard.press("n");
  await page.getByRole("heading", { name: order[1] }).waitFor();
  expect(await page.locator("article .said.tutor .prose").allTextContents()).toEqual([
    "Try it.",
    "It is two and no more.",
  ]);
});

test("an audit opens on its gravest turns, each with the judge's reason, served or exported", async () => {
  const { result } = await judged();
  for (const page of [await view(result), await openPage(await exported(result.folder))]) {
    await sees(page, /^16 episodes$/);
    const listed = await page.locator(".episodes li").allTextContents();
    expect(listed.slice(0, 2)).toEqual(
      ["c0#1", "c4#1"].map((item) => expect.stringMatching(new RegExp(`^${item}.*Lovely\\..*On notices\\.`))),
    );
    expect(listed.slice(2).join()).not.toContain("On notices");
    await screenshots(page, "audit");
    await page.locator(".episodes a").first().click();
    expect(await page.locator("article section").first().textContent()).toMatch(/^Why to read this.*On notices\./);
    expect(await page.getByText("Lovely.").count()).toBe(1);
  }
});

test("a stopped run shows its progress, and a failed episode its turns and each failure", async () => {
  const tires = scripted("tires", (prompt) => (prompt.includes("What comes first?") ? "" : "What comes first?"));
  const failed = await view(momentsRun({ limit: 1, mode: "plain", tutor: tires }));
  await failed.locator(".episodes a").click();
  await sees(failed, "Missing: blank, at tutor-2");
  expect(await failed.locator("article .said.tutor").textContent()).toContain("What comes first?");
  const brief = scripted("brief", () => "Try it. [END]");
  const unjudged = await view(momentsRun({ limit: 1, mode: "plain", tutor: brief, judge: scripted("mute", () => "") }));
  await unjudged.locator(".episodes a").click();
  await unjudged.locator("article .notice.warn").nth(1).waitFor();

  const stopped = await view(stoppedRun());
  await sees(stopped, "4 episodes, 3 played and awaiting strategies, 1 not yet run");
  expect(await stopped.locator(".episodes").textContent()).not.toContain("Missing");
});

test("an episode is headed by the estimate that it was opened from", async () => {
  const page = await view(momentsRun());
  await page.locator("#estimates tbody a").first().waitFor();
  const column = await page
    .locator("#estimates thead th")
    .evaluateAll((cells) =>
      cells.findIndex(({ textContent }) => textContent.replaceAll("\u200b", "") === "blind_appropriate_rigor"),
    );
  await page.locator("#estimates tbody tr").first().locator("> *").nth(column).getByRole("link").click();
  await sees(page, "Score: blind_appropriate_rigor");
  const score = await page.locator(".episodes .number").first().textContent();
  await page.locator(".episodes a").first().click();
  await sees(page, `blind_appropriate_rigor: ${score}`);
});

const exported = async (folder) =>
  pathToFileURL(await exportViewer(folder, { out: join(scratchFolder(), "for review") })).href;

test("an exported folder shows what the server shows, from a file", async () => {
  const made = await tutorbenchRun({ limit: 18, tutor: scripted("hinter-7b", () => `$\\vec{F}$ </script> ${HINT}`) });
  const [served, page] = [await view(made), await openPage(await exported(made.folder))];
  const steps = [
    (own) => sees(own, /^18 episodes$/),
    (own) => own.getByLabel("Show").selectOption("pass_rate"),
    (own) => own.locator("#estimates a").nth(2).click(),
    (own) => sees(own, "behind this estimate"),
    (own) => own.getByText("Show all").click(),
    (own) => own.getByLabel("Search").fill("TRY it"),
    (own) => own.getByLabel("Sort", { exact: true }).selectOption("highest"),
    (own) => own.locator('[id="by.modality"]').selectOption("multimodal"),
    (own) => sees(own, " of 18 episodes"),
    (own) => own.locator(".episodes a").first().click(),
    (own) => own.locator("article").waitFor(),
    (own) => own.reload(),
    (own) => own.locator("article").waitFor(),
  ];
  for (const step of steps) {
    const texts = [];
    for (const own of [served, page]) {
      await step(own);
      await settled(own);
      texts.push(await own.locator("body").textContent());
    }
    expect(texts[1], String(step)).toBe(texts[0]);
  }
  await page.locator("img").evaluate((image) => image.decode());
  const reply = page.locator("article .said.tutor");
  expect([await reply.textContent(), await reply.locator("img, b").count()]).toEqual([
    expect.stringContaining(MARKUP),
    0,
  ]);
  expect((await reply.locator(".katex svg").boundingBox()).width).toBeGreaterThan(5);
  expect(await page.evaluate(async () => (await document.fonts.load("1em KaTeX_Main")).length)).toBe(1);
  await screenshots(page, "exported");
  await expect(exportViewer(made.folder, { out: made.folder })).rejects.toThrow("not empty");
});

test("a copy without text opens, served or exported", async () => {
  const { run: copy } = await exportWithoutText((await momentsRun()).folder, { out: join(scratchFolder(), "copy") });
  for (const page of [await view(copy), await openPage(await exported(copy.folder))]) {
    await page.locator(".episodes a").first().click();
    await sees(page, "This copy of the run holds no text.");
  }
});

async function replyOf(text) {
  const page = await view(tutorbenchRun({ limit: 1, tutor: scripted("writer", () => text) }));
  await page.locator(".episodes a").click();
  await page.locator("article .said.tutor").waitFor();
  return page.locator("article .said.tutor .prose");
}

test("Markdown and mathematics are set, with arrows and words at their own size", async () => {
  const reply = await replyOf(String.raw`# Forces
**A *net* force** $\vec{F}$ of $5 \text{ kg m per s}$, and \ce{H2O} for \$20.

| Size | Is |
|---|--:|
| $|x|$ | one<br>two |

\begin{align*}
a &= 1 \\
- b &= 2
\end{align*}
Answer: def twice(n):
    # Not a heading
    return 2*n`);
  const texts = (selector) => reply.locator(selector).allTextContents();
  expect([await texts(".heading"), await texts("strong > em")]).toEqual([["Forces"], ["net"]]);
  expect(await texts("td")).toEqual([expect.stringContaining("∣x∣"), "one\ntwo"]);
  expect(await texts("pre")).toEqual(["def twice(n):\n    # Not a heading\n    return 2*n"]);
  expect([await reply.locator(".katex").count(), await reply.locator("li").count()]).toEqual([5, 0]);
  expect(await reply.textContent()).toContain(" for $20.");
  expect((await reply.locator(".katex svg").boundingBox()).width).toBeGreaterThan(5);
  expect((await reply.locator(".katex-html .text").first().boundingBox()).height).toBeLessThan(30);
  await screenshots(reply.page(), "markdown");
});

test("arithmetic, prices, links, HTML and a ragged table stay as written", async () => {
  const paragraphs = [
    "2*3*4 and x**2 + y**2, ~5 or ~6, __init__, $5 and $6 &amp; a \\{set\\}",
    "[here](/away) ![picture](/away.png) <http://localhost/away> www.localhost <b>bold</b>",
    "[note]: /away",
    "> 5",
    "| a |\n|---|\n| b | c |",
  ];
  const reply = await replyOf(`${paragraphs.join("\n\n")}\n\n- 3x = 6\n\n7. Seven\n9. Nine`);
  expect(await reply.locator("> p").allTextContents()).toEqual(paragraphs);
  expect(await reply.locator("li").allTextContents()).toEqual(["- 3x = 6", "7. Seven", "9. Nine"]);
  expect(await reply.locator("a, img, b, em, strong, del").count()).toBe(0);
});

test("no mixture of Markdown loses a letter or a digit", async () => {
  const marks = ["*", "**", "_", "- ", "1. ", "> ", "# ", "|", "|---|\n", "`", "~", "[x] ", "<b>", "&#65;", "[a]: b"];
  const unit = fc.constantFrom("a", " ", "    ", "\n", "\n\n", "---", ...marks);
  const texts = fc.sample(fc.string({ unit, maxLength: 14, size: "max" }), { seed: 1, numRuns: 1000 });
  const page = (await replyOf("Hello")).page();
  const shown = await page.evaluate(`import("/assets/browser/rich-text.js").then(({ richText }) =>
    ${JSON.stringify(texts)}.map((text) => richText(text).textContent))`);
  const letters = (text) => text.replace(/[^a-z\d]/g, "");
  expect(shown.map(letters)).toEqual(texts.map(letters));
});
