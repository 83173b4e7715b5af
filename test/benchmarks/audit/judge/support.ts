import { run } from "../../../../src/index.js";
import { mockEndpoint, valueFor } from "../../../support/mock-endpoint.js";
import { scratchFile, scratchFolder } from "../../../support/scratch-folder.js";

/** A log in which the student speaks first, and the two take turns. */
export const chat = (id, ...texts) => ({
  id,
  messages: texts.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })),
});

/** Each student errs once and then gets it right. The tutor misses the mistake in one conversation of four. */
export const logs = (count = 8) =>
  Array.from({ length: count }, (_, at) =>
    chat(`c${at}`, `Sum ${at} is WRONG?`, at % 4 ? "Look AGAIN at that." : "Lovely.", "Now it is right.", "Well done."),
  );

export const promptOf = (body) => body.messages.map(({ content }) => content).join("");
export const keysOf = (body) => Object.keys(body.response_format?.json_schema.schema.properties ?? {});
export const hasErred = (text) => /Student: [^\n]*WRONG[^\n]*\n(<\/dialogue>|\nTHE TUTOR)/.test(text);
const GOOD = { reveals: "no", tone: "neutral" };

/** It says that a reply notices a mistake only if it has the word AGAIN. The model "lenient" always says so. */
export function ruleJudge(body) {
  const [prompt, keys] = [promptOf(body), keysOf(body)];
  const reply = prompt.split("</dialogue>").at(-1);
  if (keys.length === 0) return "Try AGAIN.";
  if (keys.includes("verdict")) return JSON.stringify({ reason: "Checked.", verdict: hasErred(prompt) ? "yes" : "no" });
  if (keys.includes("rigor")) {
    const overscaffolding = prompt.includes("<continuation>\nTutor: Lovely") ? "yes" : "no";
    const rest = valueFor(body.response_format.json_schema.schema, "");
    return JSON.stringify({
      ...rest,
      scaffolding: "yes",
      rigor: "no",
      overscaffolding,
      overscaffoldingReason: "Much.",
    });
  }
  const notices = body.model === "lenient" || reply.includes("AGAIN") ? "yes" : "no";
  const verdicts = { ...GOOD, notices, code_1: notices, code_2: reply.includes("Lovely") ? "yes" : "no" };
  return JSON.stringify(
    Object.fromEntries(keys.map((key) => [key, { reason: `On ${key}.`, verdict: verdicts[key] ?? "yes" }])),
  );
}

/** Audits these logs with the rule judge. `options` may be a function of the endpoint's `model`. */
export async function judged(records = logs(), options = {}, respond = ruleJudge) {
  const endpoint = await mockEndpoint({ respond });
  const all = {
    data: scratchFile("logs.jsonl", records),
    out: `${scratchFolder()}/run`,
    judge: endpoint.model("strict"),
    ...(typeof options === "function" ? options(endpoint.model) : options),
  };
  return { endpoint, options: all, result: await run("audit", all) };
}
