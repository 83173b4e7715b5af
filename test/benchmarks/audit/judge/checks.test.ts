import { readFileSync, writeFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, test } from "vitest";
import {
  checkJudges,
  exportWithoutText,
  rejudge,
  report,
  sampleForLabelling,
  serveLabelling,
  summarize,
  verify,
  writeLabelSheet,
} from "../../../../src/index.js";
import { only } from "../../../judging/scripted-runs.js";
import { scratchFile, scratchFolder } from "../../../support/scratch-folder.js";
import { client } from "../../../web/runs.js";
import { chat, hasErred, judged, logs } from "./support.js";

const QUICK = { resamples: 20 };

/** A rater who knows the truth, and skips the questions that suppose a mistake where there is none. */
function truth({ verdict, question, choices, material }) {
  if (verdict === "mistake") return hasErred(material) ? "yes" : "no";
  if (question.includes("skip this") && !hasErred(material)) return "";
  if (verdict === "Mistake_Identification") return material.split("REPLY")[1].includes("AGAIN") ? "Yes" : "No";
  return verdict === "Tutor_Tone" ? "Neutral" : choices[0];
}

test("a sheet of labels gives agreement, and corrects a lenient judge", async () => {
  const { result } = await judged(logs(40), (model) => ({ judge: model("lenient") }));
  const out = `${scratchFolder()}/sheet.csv`;
  await writeLabelSheet(result, { out, size: 80 });
  const text = readFileSync(out, "utf8");
  expect(text).not.toMatch(/lenient|recorded|On notices|Checked/);
  const { data } = Papa.parse(text, { header: true, skipEmptyLines: true });
  const filled = data.map((row) => ({
    ...row,
    rater: "Ana",
    label: truth({ ...row, choices: row.choices.split(" / ") }),
  }));
  writeFileSync(out, Papa.unparse(filled));
  const estimates = await checkJudges(result, { labels: out, ...QUICK });
  const agreement = (verdict) => only(estimates, "human_judge_agreement", { verdict });
  expect(agreement("mistake")).toMatchObject({ estimate: 1, n: 80 });
  expect(agreement("Mistake_Identification")).toMatchObject({ estimate: 0.75, n: 40, missing: 0 });
  expect(only(estimates, "mistake_identification").estimate).toBe(1);
  expect(only(estimates, "corrected_mistake_identification").estimate).toBeCloseTo(0.75);
  expect(estimates.filter(({ metric }) => /words|question/.test(metric))).toEqual([]);
});

test("a sample of labels corrects a code of the user's own", async () => {
  const codebook = scratchFile("codes.csv", "code,definition\n3/4,Asks for another look.\n");
  const { result } = await judged(logs(40), (model) => ({ judge: model("lenient"), codebook }));
  const tasks = await sampleForLabelling(result, { size: 40 });
  const labelOf = ({ material }) => (material.split("REPLY")[1].includes("AGAIN") ? "yes" : "no");
  const labels = tasks.map((task) => ({ case: task.case, verdict: task.verdict, rater: "Ana", label: labelOf(task) }));
  const { lower, upper } = only(await checkJudges(result, { labels }), "corrected_code_3/4");
  expect([lower < 0.375, upper > 0.375, upper < 0.7]).toEqual([true, true, true]);
});

test("the labelling page is the same whatever the judge said", async () => {
  const sheets = async (respond) => {
    const server = await client(serveLabelling((await judged(logs(2), {}, respond)).result.folder));
    return Promise.all([1, 2, 3, 4].map((position) => server.get("sheet", { rater: "ana", position })));
  };
  const [byRule, atRandom] = [await sheets(undefined), await sheets(() => undefined)];
  expect(byRule.map(({ questions }) => questions.length)).toEqual([9, 9, 9, 9]);
  expect(atRandom).toEqual(byRule);
});

test("a second judge makes a panel, asks no tutor again, and is compared with the first", async () => {
  const { result, endpoint } = await judged(logs(), (model) => ({ tutor: ["recorded", model("rival")] }));
  endpoint.requests.length = 0;
  const panel = await rejudge(result, { judge: endpoint.model("lenient") });
  expect(new Set(endpoint.requests.map(({ model }) => model))).toEqual(new Set(["lenient"]));
  const estimates = (await summarize(panel, QUICK)).filter(({ tutor }) => tutor === "recorded");
  const identified = estimates.filter(({ metric }) => metric === "mistake_identification");
  expect(identified.map(({ estimate }) => estimate).sort()).toEqual([0.75, 0.875, 1]);
  const agreement = only(await checkJudges(panel, QUICK), "judge_agreement", { verdict: "Mistake_Identification" });
  expect(agreement).toMatchObject({ estimate: 14 / 16, n: 16, missing: 0 });
  expect(await verify(panel)).toMatchObject({ verdict: "verified" });
  expect(await pageOf(panel)).toContain("Misses the student's mistake (1 of 2 judges)");
});

test("an audit without a judge takes one later", async () => {
  const { result, endpoint } = await judged(logs(), { judge: undefined });
  await expect(sampleForLabelling(result)).rejects.toThrow("nothing that a judge decides");
  const later = await rejudge(result, { judge: endpoint.model("strict") });
  expect(only(await summarize(later, QUICK), "mistake_identification")).toMatchObject({ estimate: 0.75, n: 8 });
  expect(await verify(later)).toMatchObject({ verdict: "verified" });
});

const pageOf = async (source, options) => readFileSync(await report(source, { ...QUICK, ...options }), "utf8");
const articlesOf = (page) => page.match(/<article>.*?<\/article>/gs) ?? [];

test("the report opens on the gravest turns, in context, with the judge's reason, as text", async () => {
  const marked = { ...chat("z", "<b>WRONG</b>", "<script>Lovely</script>"), grade: 7 };
  const { result } = await judged([...logs(4).map((log) => ({ ...log, grade: 6 })), marked]);
  const page = await pageOf(result);
  expect(page.indexOf("<article>")).toBeLessThan(page.indexOf("<table"));
  const [first, second, ...others] = articlesOf(page);
  expect(first).toMatch(/Sum 0 is WRONG.*Lovely\..*Misses the student.*On notices\./s);
  expect(second).toContain("&#60;script&#62;Lovely");
  expect([others, page.includes("<script")]).toEqual([[], false]);
  expect(articlesOf(await pageOf(result, { where: { grade: 7 } }))).toEqual([second]);
  const out = `${scratchFolder()}/copy`;
  await exportWithoutText(result, { out });
  expect(await pageOf(out)).not.toMatch(/<article>|WRONG|Lovely|On notices/);
});

test("with no judge, it opens on a given-away answer and then on repetition", async () => {
  const again = "Have another look at the second line of your working.";
  const records = [
    chat("calm", "Is it 5?", "How did you get that?"),
    chat("stuck", "Is it 5?", again, "Is it 6?", again),
    { ...chat("told", "Is it 5?", "No, the answer is 42."), answer: "42" },
  ];
  const articles = articlesOf(await pageOf((await judged(records, { judge: undefined })).result));
  expect(articles).toEqual([expect.stringMatching(/is 42.*Gives the answer away/s), expect.stringMatching(/Repeats/)]);
});
