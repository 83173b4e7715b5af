// Every real reply and trace, laid out in Chromium under the pages' own stylesheets and security policy.
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/web/server.js";
import { useBrowser } from "../support/browser.js";
import { readRecords } from "../support/scratch-folder.js";

const openPage = useBrowser();

async function emptyPage() {
  const { url, close } = await serve({ name: "viewer", title: "Real text", routes: new Hono() }, {});
  onTestFinished(close);
  const page = await openPage(url);
  await page.getByText("There is nothing at this address").first().waitFor();
  return page;
}

/** Vitest would rewrite an `import()` within a function, so the page is given the modules first. */
const LOAD = `Promise.all(["rich-text", "text-pieces"].map((name) => import("/assets/browser/" + name + ".js")))
  .then(async (modules) => {
    Object.assign(window, ...modules);
    await Promise.all([...document.fonts].map((font) => font.load()));
  })`;

/** Runs in the page. Sets each formula beside a copy in a shadow root that has KaTeX's stylesheet alone. */
function measure(replies) {
  const sheet = new CSSStyleSheet();
  const { cssRules } = [...document.styleSheets].find(({ href }) => href.includes("katex"));
  sheet.replaceSync([...cssRules].map(({ cssText }) => cssText).join(""));
  const [shown, host] = [0, 1].map(() => document.body.appendChild(document.createElement("div")));
  const reference = host.attachShadow({ mode: "open" });
  reference.adoptedStyleSheets = [sheet];
  const found = { formulas: 0, tables: 0, misshapen: [], overflowing: [], raw: [], lost: [] };
  for (const [index, reply] of replies.entries()) {
    const prose = richText(reply);
    // MathML is for screen readers, and laying it out would double the time.
    const sources = [...prose.querySelectorAll(".katex-mathml")].map((mathml) => {
      mathml.remove();
      return mathml.querySelector("annotation").textContent;
    });
    shown.replaceChildren(prose);
    const formulas = [...prose.querySelectorAll(".katex")];
    const copies = formulas.map((formula) => {
      const copy = (formula.closest(".katex-display") ?? formula).cloneNode(true);
      const holder = document.createElement("div");
      holder.style.fontSize = getComputedStyle(formula.closest(".formula")).fontSize;
      holder.append(copy);
      return holder;
    });
    reference.replaceChildren(...copies);
    const sizes = (formula) =>
      [...formula.querySelectorAll(".katex-html > :not(.katex-tag, .katex-newline), svg")].flatMap((part) => {
        const { width, height } = part.getBoundingClientRect();
        return [width, height];
      });
    for (const [at, formula] of formulas.entries()) {
      const [own, wanted] = [sizes(formula), sizes(copies[at])];
      const isAlike = own.length > 0 && own.every((size, part) => Math.abs(size - wanted[part]) < 1);
      if (!isAlike) found.misshapen.push(sources[at]);
    }
    found.formulas += formulas.length;
    found.tables += Number(prose.querySelector("table") !== null);
    if (prose.scrollHeight > prose.clientHeight + 1) found.overflowing.push(index);

    for (const formula of prose.querySelectorAll(".formula")) formula.replaceWith(" ");
    const digitsIn = (text) => text.replace(/\D/g, "").length;
    if (digitsIn(prose.textContent + sources.join("")) !== digitsIn(reply)) found.lost.push(index);
    for (const code of prose.querySelectorAll("code")) code.remove();
    const left = /.{0,40}(\\[a-z]{2,}|\\[$([]|\$\$|\|-{3}|\*\*|## ).{0,40}/.exec(prose.textContent);
    if (left) found.raw.push(`${index} ${left[0]}`);
  }
  return found;
}

test("every formula in TutorBench's real replies has the size that KaTeX alone gives it", async () => {
  const replies = readRecords("../shared/data/tutorbench", "responses.jsonl").map(({ response }) => response);
  const page = await emptyPage();
  await page.evaluate(LOAD);
  const { formulas, tables, misshapen, overflowing, raw, lost } = await page.evaluate(measure, replies);
  expect([formulas, tables]).toEqual([3736, 268]);
  // One table's header has more cells than its rule, and two replies write TeX with no delimiters.
  expect(raw.map((found) => Number.parseInt(found, 10))).toEqual([127, 411, 469]);

  // The measure does notice a rule of the page's that reaches into a formula.
  await page.evaluate(`document.styleSheets[0].insertRule(".text { overflow-wrap: anywhere; padding: 2px }")`);
  expect((await page.evaluate(measure, ["$5 \\text{ kg}$"])).misshapen).toHaveLength(1);
  expect({ misshapen, overflowing, lost }).toEqual({ misshapen: [], overflowing: [], lost: [] });
});

test("a real trace that is cut within a formula leaves neither half raw", async () => {
  const traces = readRecords("../shared/data/intbench", "traces.jsonl").map(({ reasoning }) => reasoning);
  const page = await emptyPage();
  await page.evaluate(LOAD);
  const { within, raw } = await page.evaluate((texts) => {
    const isRaw = (text) => {
      const prose = richText(text);
      for (const formula of prose.querySelectorAll(".formula, code")) formula.remove();
      return /\\[a-z]{2,}|\\[()[\]]/.test(prose.textContent);
    };
    const halves = texts
      .filter((text) => !isRaw(text))
      .map((text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)]);
    return {
      within: halves.filter(([before, after]) => resumeText(before, after) !== after).length,
      raw: halves.flatMap(([before, after]) =>
        isRaw(before) || isRaw(resumeText(before, after)) ? before.slice(-80) : [],
      ),
    };
  }, traces);
  expect(within).toBeGreaterThan(70);
  expect(raw).toEqual([]);
});

test("every word and formula of a real trace can be an Oracle point, up to the trace's end", async () => {
  const traces = readRecords("../shared/data/intbench", "traces.jsonl").map(({ reasoning }) => reasoning);
  const page = await emptyPage();
  await page.evaluate(
    `import("/assets/study/browser/point-picker.js").then((picker) => Object.assign(window, picker))`,
  );
  const faults = await page.evaluate(
    (texts) =>
      texts.flatMap((text, at) => {
        const { view, position } = pointPicker(text, { get: () => "999999", set() {} });
        const rest = Array.from(text).slice(position()).join("");
        for (const word of view.querySelectorAll(".word")) word.remove();
        const unchosen = view.querySelector(".words").textContent;
        return /[\p{L}\p{N}]/u.test(rest + unchosen) ? `${at}: ${unchosen.trim().slice(0, 60)}` : [];
      }),
    traces,
  );
  expect(faults).toEqual([]);
});
