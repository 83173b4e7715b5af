import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { run } from "../../src/index.js";
import { scripted, scriptedJudge, student } from "../benchmarks/moments/fixtures.js";
import { judgeBy } from "../benchmarks/tutorbench/support.js";
import { scratchFolder } from "../support/scratch-folder.js";

export const MARKUP = '<img src="x" onerror="alert(1)"><b>bold?</b>';
export const HINT = `What is $\\frac{3}{4}$ of 8? **Try it.** ${MARKUP}\n\`\`\`python\nprint(2**3 + 4**2)\n\`\`\``;

/** Two tutors on starter moments. The second fails on one lesson. */
export function momentsRun(options = {}) {
  const teller = (prompt) => (prompt.includes("Jonah") ? "" : "The answer is six. Next one. [END]");
  const tutor = [scripted("hinter-7b", () => `${HINT} [END]`), scripted("teller-9b", teller)];
  const judge = scriptedJudge({}, "arbiter-3b");
  return run("moments", { out: scratchFolder(), limit: 6, tutor, student: student(), judge, ...options });
}

export function tutorbenchRun(options = {}) {
  const tutor = [scripted("hinter-7b", () => HINT), scripted("teller-9b", () => "It is $$x^2 + 1$$ and no more.")];
  const judge = judgeBy((line, prompt) => (line.length + Number(prompt.includes("no more"))) % 3 > 0, "arbiter-3b");
  return run("tutorbench", { out: scratchFolder(), limit: 6, tutor, judge, ...options });
}

/** Of four episodes, three are played and await their last scorer. */
export async function stoppedRun() {
  const { folder } = await momentsRun({ limit: 2, tutor: scripted("brief", () => "Try it. [END]") });
  const path = join(folder, "results.jsonl");
  const played = readFileSync(path, "utf8")
    .split(/(?<=\n)/)
    .filter((line) => !JSON.parse(line).amends);
  writeFileSync(path, played.slice(0, 3).join(""));
  return { folder };
}

/** A server that closes with the test, and the calls that its page would make. */
export async function client(starting) {
  const { url, close } = await starting;
  onTestFinished(close);
  const get = async (path, query = {}) => (await fetch(`${url}api/${path}?${new URLSearchParams(query)}`)).json();
  const post = async (path, body) =>
    (await fetch(`${url}api/${path}`, { method: "POST", body: JSON.stringify(body) })).json();
  return { url, close, get, post };
}
