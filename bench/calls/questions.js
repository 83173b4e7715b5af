// One call for each item, scored by whether the reply holds a word: the same task that the peers get.
import { readFileSync } from "node:fs";

export default {
  name: "questions",
  loadItems: (path) => readFileSync(path, "utf8").trim().split("\n").map(JSON.parse),
  async protocol({ question, target }, { ask }) {
    const answer = await ask({ role: "tutor", step: "answer", messages: question });
    return { answer, passed: answer.includes(target) };
  },
  metrics: [{ name: "pass_rate", value: "passed" }],
};
