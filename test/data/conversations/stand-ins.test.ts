import fc from "fast-check";
import { expect, test } from "vitest";
import { standIns } from "../../../src/data/conversations/stand-ins.js";
import { scratchFile } from "../../support/scratch-folder.js";

const hide = await standIns({});
const said = (speaker, text, more = {}) => ({
  id: "c1",
  turns: [{ role: "student", speaker, text }],
  otherColumns: {},
  leftOut: {},
  place: { path: "logs" },
  ...more,
});
const heard = (speaker, text, replace = hide) => replace(said(speaker, text)).turns[0].text;

test.each([
  ["Emma Jones", "Good, Emma! emma's turn. EMMA? Ask Jones.", /emma|jones/i],
  ["Ms. O'Brien (she/her)", "thanks ms O’Brien", /brien/i],
  ["José", "jose, José and Jose\u0301", /jos/i],
  ["Anne-Marie's iPad", "Anne-Marie, or just Marie", /anne|marie/i],
  ["Will", "Will, try again. Hi will! Well done Will. I think Will has it. Will has it.", /will/i],
  ["王小明", "王小明你好，小明再试一次", /小明/],
  ["김민준", "민준아 잘했어", /민준/],
  ["रीमा", "शाबाश रीमा!", /रीमा/],
  ["user", "my name is priya. priya needs help", /priya/i],
  ["user", "My name is Ana Ruiz", /ana|ruiz/i],
  ["assistant", "Hi Mariana, what now? Go on, Mariana.", /mariana/i],
  ["user", "write to a.b+c@school.example.org", /school|@/],
  ["user", "(555) 123-4567, 555.123.4567, +44 7700 900123, 06 12 34 56 78, call me on 5551234", /\d/],
])("%s is not named in %s", (speaker, text, name) => {
  expect(heard(speaker, text)).not.toMatch(name);
});

test.each([
  ["Will Tan", "Will you try tan(30) and \\tan x? It will work. Tan(45) = 1"],
  ["Mark Max", "Mark the max of f. Mark 3 points."],
  ["Al Li", "AL = 3, so 2al + li^2"],
  ["Math Helper", "Math needs a helper"],
  ["Student 1", "Student 1 said 1"],
  ["user", "Hi there! I'm Stuck. I am confused, and I'm Not sure"],
  ["user", "900-250-1000 = -350 and x = 100 200 3000, 1,234,567,890 + 0.1234567890, 3@2.50, 12 +1234567890"],
  ["user", "my number is 1234567, then 0 1 2 3 4 5 6 7 8 9 and 2024-03-01. The phone costs 1000000"],
])("%s leaves %s as it is", (speaker, text) => {
  expect(heard(speaker, text)).toBe(text);
});

test("a person has one stand-in everywhere, and two people never share one in a conversation", () => {
  const word = fc.stringMatching(/^[A-Z][a-z]{7}x$/);
  fc.assert(
    fc.property(fc.uniqueArray(word, { minLength: 1, maxLength: 30 }), (names) => {
      const given = heard(names.join(" "), names.join(" ")).split(" ");
      expect(new Set(given).size).toBe(names.length);
      expect(given.filter((standIn) => names.includes(standIn))).toEqual([]);
      expect(heard(names[0], `Try again, ${names[0].toLowerCase()}`)).toBe(`Try again, ${given[0]}`);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("ids and columns lose their names, and still group as they did", () => {
  const of = (student, more) => hide(said("Emma Jones", "Hi", { student, ...more }));
  const otherColumns = { first_name: "May", month: "May", contact: "ej@home.example.org", phone: 5551234567, grade: 7 };
  const one = of("Emma Jones", { id: "emma_jones_03", otherColumns, problem: "May has 3", answer: "May" });
  expect(JSON.stringify({ ...one, otherColumns: { ...one.otherColumns, month: "" } })).not.toMatch(
    /emma|jones|may|home|555/i,
  );
  expect(one.otherColumns).toMatchObject({ month: "May", grade: 7 });
  expect(one.problem).toBe(`${one.answer} has 3`);
  expect([of("emma jones").student, of("s_012").student]).toEqual([one.student, "s_012"]);
  expect(of("Emma James").student).not.toBe(one.student);
});

test.each([
  ["roster.txt", "Noor Haddad\r\nTom Diaz\r\n"],
  ["roster.csv", "Class 7b\nFirst Name;Last Name;Subject\nNoor;Haddad;sums\nTom;Diaz;sums\n"],
])("%s names children who do not speak", async (name, content) => {
  const replace = await standIns({ roster: scratchFile(name, content) });
  expect(heard("user", "noor haddad and Diaz did sums", replace)).toMatch(/^(?!.*(noor|haddad|diaz)).* did sums$/i);
});

test("names are kept on request, and an empty roster is refused", async () => {
  expect(heard("Emma", "Emma", await standIns({ keepNames: true }))).toBe("Emma");
  await expect(standIns({ roster: scratchFile("roster.txt", "\n") })).rejects.toThrow("no name");
});
