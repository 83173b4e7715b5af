import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defineBenchmark, exportWithoutText, loadRun, rejudge, run, verify } from "../../src/index.js";
import { scripted } from "../benchmarks/moments/fixtures.js";
import { readRecords, scratchFolder } from "../support/scratch-folder.js";

/** An item for each turn of three conversations. */
function turns(length: number, word = "secret") {
  return defineBenchmark({
    name: "turns",
    roles: ["judge"],
    shared: ["conversation"],
    loadItems: () =>
      ["a", "b", "c"].flatMap((name) => {
        const conversation = {
          name,
          texts: Array.from({ length }, (_, turn) => `${word} ${name} ${turn} `.repeat(40)),
        };
        return conversation.texts.map((_, turn) => ({ id: `${name}#${turn}`, turn, conversation }));
      }),
    describe: ({ conversation }) => ({ cluster: conversation.name }),
    async protocol({ turn, conversation }, { ask }) {
      const verdict = await ask({ role: "judge", step: "grade", messages: conversation.texts[turn] });
      return { passed: verdict === "pass" };
    },
    metrics: [{ name: "pass_rate", value: "passed" }],
  });
}

const study = () => ({
  out: scratchFolder(),
  tutor: scripted("tutor", () => ""),
  judge: scripted("judge", () => "pass"),
});
const sizeOf = (out: string): number =>
  statSync(join(out, "items.jsonl")).size + statSync(join(out, "shared.jsonl")).size;

describe("a value that items share", () => {
  test("is stored once, and read back as one object", async () => {
    const [short, long] = [study(), study()];
    await run(turns(10), short);
    await run(turns(40), long);
    expect(readRecords(long.out, "shared.jsonl")).toHaveLength(3);
    expect(sizeOf(long.out) / sizeOf(short.out)).toBeLessThan(4.5);
    const { items, manifest } = await loadRun(long.out);
    expect(items.map(({ item }) => item)).toEqual(turns(40).loadItems());
    expect(new Set(items.map(({ item }) => item.conversation)).size).toBe(3);
    expect(manifest.formatVersion).toBe(2);
  });

  test("stays single when the run is extended, and goes with it when it is judged again", async () => {
    const [benchmark, options] = [turns(5), study()];
    await run(benchmark, { ...options, limit: 1 });
    expect(readRecords(options.out, "shared.jsonl")).toHaveLength(1);
    const whole = await run(benchmark, { ...options, limit: "all" });
    expect(readRecords(options.out, "shared.jsonl")).toHaveLength(3);
    expect(await verify(whole)).toMatchObject({ verdict: "verified", recomputed: 15, otherFiles: [] });
    const again = await rejudge(whole, { out: scratchFolder(), judge: scripted("other", () => "fail") });
    expect(again.manifest.dataHash).toBe(whole.manifest.dataHash);
    expect(readRecords(again.folder, "shared.jsonl")).toEqual(
      expect.arrayContaining(readRecords(options.out, "shared.jsonl")),
    );
  });

  test("cannot change under a run", async () => {
    const options = study();
    await run(turns(2), options);
    await expect(run(turns(2, "other"), options)).rejects.toThrow("item a#0 differs");
  });

  test.each([
    ["edited", (text: string) => text.replace('"name":"a"', '"name":"a","x":1'), /does not match dataHash/],
    ["lost", (text: string) => text.replace(/.*\n/, ""), /shared.jsonl has lost the conversation of item a#0/],
  ])("fails to verify if it was %s", async (_, damage, message) => {
    const options = study();
    await run(turns(2), options);
    const path = join(options.out, "shared.jsonl");
    writeFileSync(path, damage(readFileSync(path, "utf8")));
    expect((await verify(options.out, { benchmark: turns(2) })).faults[0].message).toMatch(message);
  });

  test("is left out of a copy without text", async () => {
    const out = join(scratchFolder(), "copy");
    const { run: copy } = await exportWithoutText(await run(turns(2), study()), { out });
    expect(copy.rows).toHaveLength(6);
    expect(JSON.stringify(copy)).not.toContain("secret");
    expect(() => sizeOf(out)).toThrow("shared.jsonl");
  });
});
