import { expect, test } from "vitest";
import { checkTypes, runPage } from "./project.js";

const page = (language, code) => `# A page\n\n\`\`\`${language}\n${code}\n\`\`\`\n`;
const RUN = "node_modules/tutorlab/data/runs/moments-sample";

test.each([
  ["an unknown option", page("sh", "tutorlab data list --nonsense\ntrue"), {}, "unknown option"],
  ["a failure inside a substitution", page("sh", 'echo "$(tutorlab data pull nothing)"'), {}, "unknown data set"],
  ["another program's failure", page("sh", "cat absent.txt && true\ntrue"), {}, "No such file"],
  [
    "a script that throws",
    page("ts", 'import { loadRun } from "tutorlab";\nawait loadRun("absent");'),
    {},
    "InputError",
  ],
  ["a name that is not exported", page("js", 'import { summarise } from "tutorlab";'), {}, "does not provide"],
  ["a server that does not start", page("sh", "tutorlab view absent"), { serves: 1 }, "no such folder"],
  ["a server that is not stated", page("sh", `tutorlab view ${RUN}`), {}, "pages served"],
  ["a stale exemption", page("sh", "true"), { exempt: { "npm ci": "installs" } }, "stale exemption: npm ci"],
  ["a stale step", page("sh", "true"), { before: { unzip() {} } }, "no example begins with unzip"],
  ["a stated failure that passes", page("sh", "true"), { failures: { true: ["1: tutorlab x"] } }, "failures"],
  ["output that is not printed", page("sh", "echo 1 2 3") + page("text output", "1 … 4"), {}, "the output of"],
  ["a language that it cannot run", page("python", "pass"), {}, "python"],
])("the check fails for %s", (_fault, markdown, options, message) =>
  expect(runPage(markdown, options)).rejects.toThrow(message),
);

test("the check fails for a wrong type", async () => {
  const markdown = page("ts", 'import { holm } from "tutorlab";\nholm(["0.05"]);');
  await expect(checkTypes({ "a.md": markdown })).rejects.toThrow("TS2322");
});

test("an exempt command and a stated failure pass", () =>
  runPage(page("sh", "tutorlab verify absent\nfalse \\\n  --continued"), {
    exempt: { false: "it fails" },
    failures: { "tutorlab verify": ["1: tutorlab verify absent"] },
  }));
