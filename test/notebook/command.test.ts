// @module-tag slow
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { tutorlab } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { notebookOf } from "./notebooks.js";

test("--param takes JSON or text, and a failing cell fails the command", async () => {
  const path = notebookOf(
    'let size = 0;\nlet name = "";',
    "if (size === 0) throw new Error(name);\nconsole.log(size + 1, name);",
  );
  const passed = await tutorlab(["notebook", "run", path, "--in-place", "--param", "size=2", "--param", "name=a=b"]);
  expect(passed.code).toBe(0);
  expect(JSON.parse(readFileSync(path, "utf8")).cells[2].outputs[0].text).toBe("3 a=b\n");
  const failed = await tutorlab(["notebook", "run", path, "--param", "name=empty"]);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: .*Cell 2 failed.*Error: empty\n$/s) });
});

test.each(["deno", "tslab"])("an interrupted command leaves no %s kernel running", async (kernel) => {
  const path = notebookOf(
    'import { writeFileSync } from "node:fs";\nimport process from "node:process";',
    'writeFileSync("test.ipynb.pid", String(process.pid));\nawait new Promise((done) => setTimeout(done, 100_000));',
  );
  const command = tutorlab(["notebook", "run", path, "--kernel", kernel]);
  await vi.waitUntil(() => existsSync(`${path}.pid`) && readFileSync(`${path}.pid`, "utf8"), { timeout: 90_000 });
  command.child.kill("SIGINT");
  expect((await command).code).toBe(1);
  expect(() => process.kill(Number(readFileSync(`${path}.pid`, "utf8")), 0)).toThrow(/ESRCH/);
});

test("a wrong path or benchmark says where it looked and what it found", async () => {
  const said = async (...args) => (await tutorlab(args)).stderr;
  expect(await said("summary", "data/runs/moment-sample")).toMatch(
    /Looked for "moment-sample" in .*runs, which holds moments-sample,/,
  );
  expect(await said("summary", "exmples/a/scores.csv", "--value", "x")).toMatch(
    /Looked for "exmples" in .*, which holds examples,/,
  );
  const run = (...args) =>
    said("run", ...args, "--out", scratchFolder(), "--tutor", "openai:a", "--judge", "openai:b", "--dry-run");
  expect(await run("moments", "--data", "data/starter/moment.jsonl")).toMatch(/starter, which holds moments\.jsonl/);
  expect(await run("examples/hint.mjs")).toMatch(/examples, which holds hints\.mjs/);
  expect(await run("examples/hints")).toContain("Did you mean examples/hints.mjs?");
  expect(await run("data/runs/moments-sample")).toContain("This is the folder of a run");
});

test("a path from the project's folder is put right in a notebook", async () => {
  const notebook = notebookOf('import { loadRun } from "tutorlab";\nawait loadRun("runs/pilot");');
  mkdirSync(join(notebook, "../../runs/pilot"), { recursive: true });
  expect((await tutorlab(["notebook", "run", notebook])).stderr).toMatch(
    /in .*notebooks, which .* Did you mean \.\.\/runs\/pilot\?/,
  );
});
