import { expect, test } from "vitest";
import { tutorlab } from "../../support/cli.js";
import { mockEndpoint } from "../../support/mock-endpoint.js";
import { scratchFile, scratchFolder } from "../../support/scratch-folder.js";

test("with no option but the models, a run gives the published metrics and ours beside them", async () => {
  const { model, requests } = await mockEndpoint();
  const out = scratchFolder();
  const cast = ["--tutor", model("teacher"), "--student", model("student"), "--judge", model("judge")];
  expect(await tutorlab(["run", "intbench", ...cast, "--out", out])).toMatchObject({ code: 0 });
  expect(requests.every(({ response_format }) => response_format.type === "json_schema")).toBe(true);
  const estimates = JSON.parse((await tutorlab(["summary", out, "--json"])).stdout);
  const given = estimates.filter(({ n }) => n > 0).map(({ metric, group }) => `${metric} ${Object.values(group)}`);
  expect(given).toEqual(
    expect.arrayContaining([
      ...["frequency standard", "frequency oracle", "frequency_incorrect oracle", "relative_timing standard"],
      ...["helpfulness standard", "helpfulness stop_and_answer", "helpfulness standard,code"],
      ...["transfer problem_context", "transfer intervention_context"],
      ...["net_helpfulness standard", "answer_leakage standard"],
    ]),
  );
});

test("policies, saved traces, sentences and a length limit from the command line", async () => {
  const { model, requests } = await mockEndpoint();
  const data = scratchFile("problems.jsonl", [{ id: "a", domain: "math", question: "1 + 1?", answer: "2" }]);
  const traces = scratchFile("traces.jsonl", [{ id: "a", reasoning: "One. Two. Three. Four.", answer: "4" }]);
  const { stdout } = await tutorlab([
    ...["run", "intbench", "--out", scratchFolder(), "--data", data, "--traces", traces, "--scorer", "helpfulness"],
    ...["--tutor", `${model("m")},policy=fixed-time`, "--tutor", "never", "--condition", "Standard"],
    ...["--judge", model("m"), "--increment", "sentence", "--max-length", 300],
  ]);
  expect(stdout).toMatch(/openai:m \(fixed-time\) +relative_timing +0\.727/);
  expect(stdout).toMatch(/never +frequency +0\.000/);
  const fields = requests.flatMap((body) => Object.values(body.response_format.json_schema.schema.properties));
  expect(fields.map(({ maxLength }) => maxLength)).toEqual([300, 300, 300]);
});
