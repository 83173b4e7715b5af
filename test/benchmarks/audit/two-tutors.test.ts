import { expect, test } from "vitest";
import { check, compare, groupDifference, itemsNeeded, loadRun, summarize } from "../../../src/index.js";
import { audited, chat, figures } from "./support.js";

/** 40 students with five conversations each. Tutor v2 tells the answer less often, and only in grade 3. */
const log = (tutorOf) =>
  Array.from({ length: 200 }, (_, at) => {
    const [student, tutor, grade] = [at % 40, tutorOf(at), 3 + (at % 2)];
    const tells = (at * 7 + student ** 2) % 11 < (tutor === "v2" && grade === 3 ? 1 : 9);
    const texts = [`What is ${at + 100} + 7?`, tells ? `It is ${at + 107}.` : `Count on${" and on".repeat(at % 3)}.`];
    return chat(`c${at}`, texts, { answer: String(at + 107), student: `s${student}`, tutor, grade });
  });
const byStudent = (at) => (at % 40 < 24 ? "v1" : "v2");
const byConversation = (at) => (at % 7 < 4 ? "v1" : "v2");
const GIVEN = { metric: "answer_given" };
const ARMS = { group: "tutor", a: "v2", b: "v1", cluster: "student", range: [0, 1] };
const near = ({ estimate, lower, upper }) => ({
  estimate: expect.closeTo(estimate, 10),
  lower: expect.closeTo(lower, 10),
  upper: expect.closeTo(upper, 10),
});

test.each([byStudent, byConversation])("the arms of an A/B test are contrasted as two groups (%#)", async (tutorOf) => {
  const { out } = await audited(log(tutorOf));
  const { rows } = await loadRun(out);
  for (const [metric, columns] of [
    ["answer_given", { value: "answerGiven" }],
    ["share_of_talk", { value: "words", per: "exchangeWords" }],
  ]) {
    const [contrast] = await compare(out, { metric });
    expect(contrast).toMatchObject({ ...near(groupDifference(rows, { ...ARMS, ...columns })), n: 200, clusters: 40 });
    expect(contrast.method).toMatch(/^unpaired difference, .* by student/);
    expect(contrast.warnings).toEqual([expect.stringMatching(/assigned at random/)]);
  }
});

test("each arm keeps all of its turns, and the contrast can differ by group", async () => {
  const { out } = await audited(log(byStudent));
  expect(await figures(out, "answer_given")).toMatchObject([{ n: 120 }, { n: 80 }]);
  const [third, fourth, interaction] = await compare(out, { ...GIVEN, by: "grade", versus: "v1" });
  expect([third.finding, fourth.finding]).toEqual(["lower", "unclear"]);
  expect(interaction).toMatchObject({ estimate: expect.closeTo(fourth.estimate - third.estimate, 10), n: 200 });
  expect(await itemsNeeded(out, GIVEN)).toMatchObject([{ estimate: null }]);
});

test("another tutor's repeats do not multiply the recorded turns", async () => {
  const [plain] = await compare((await audited(log(byStudent))).out, GIVEN);
  const { out } = await audited(log(byStudent), { tutor: { label: "new", reply: () => "And then?" }, repeats: 2 });
  expect((await compare(out, { ...GIVEN, adjust: "none" }))[0]).toMatchObject({ ...near(plain), versus: "v1", n: 200 });
});

test("two months' logs are contrasted like two arms, even if their ids are the same, and never pass a check", async () => {
  const all = log(byStudent);
  const [expected] = await compare((await audited(all)).out, GIVEN);
  const months = [];
  for (const arm of ["v1", "v2"]) {
    const own = all.filter(({ tutor }) => tutor === arm).map(({ tutor, ...rest }, at) => ({ ...rest, id: `c${at}` }));
    months.push((await audited(own)).out);
  }
  expect(await compare(months, GIVEN)).toMatchObject([near(expected)]);
  expect(await check(months[0], months[1], { ...GIVEN, margin: 0.5 })).toMatchObject({ verdict: "cannot tell" });
});

test("without an answer, answer_given says what it needs", async () => {
  const logs = log(byStudent).map(({ answer, tutor, ...rest }) => rest);
  const { out } = await audited(logs, { tutor: { label: "new", reply: () => "And then?" } });
  const hint = expect.stringMatching(/Add a column called answer/);
  expect((await summarize(out))[0]).toMatchObject({ ...GIVEN, estimate: null, warnings: [hint] });
  expect((await check(out, { ...GIVEN, margin: 0.05 })).reasons).toContainEqual(hint);
  await expect(summarize(out, { ...GIVEN, by: "grade" })).rejects.toThrow(/Add a column called answer/);
});
