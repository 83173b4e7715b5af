import { expect, test } from "vitest";
import * as exported from "../../src/index.js";
import { scratchFolder } from "../support/scratch-folder.js";

/** Any export that is not named here must check its options before it does anything else. */
const WITHOUT_OPTIONS = `
  InputError Missing Random chartCaption compareAnswers defineBenchmark describeFit diagnoseChains
  equivalentAnswers estimateTable figureTheme fill fleissKappa groupEffects holm initStudy
  methodsSentence momentsScores noReferenceTeacher poolTeachers published publishedTeacher randomTimeTeacher
  readImage readMoments readMrBench readVariants renderSvg saveAllFormats saveFigure toArquero toDanfo
  unpairedRanks verifyRelease`
  .trim()
  .split(/\s+/);
/** These take a benchmark's own options too, and so must know the benchmark first. */
const RUNNERS = ["run", "dryRun"];

const tutorlab = { ...exported };
const STRAY = { stray: 1 };
const functions = Object.keys(tutorlab).filter((name) => typeof tutorlab[name] === "function");

test.each(functions.filter((name) => ![...WITHOUT_OPTIONS, ...RUNNERS].includes(name)))(
  "%s refuses an option that it does not know",
  async (name) => {
    await expect(async () => (await tutorlab[name](STRAY, STRAY, STRAY)).next?.()).rejects.toThrow(
      /no option "stray"; the nearest/,
    );
  },
);

test.each(RUNNERS.flatMap((name) => ["moments", "tutorbench", "intbench"].map((benchmark) => [name, benchmark])))(
  "%s of %s refuses one too",
  async (name, benchmark) => {
    const options = { out: scratchFolder(), tutor: { label: "tutor", reply: () => "Why?" }, ...STRAY };
    await expect(tutorlab[name](benchmark, options)).rejects.toThrow(/stray/);
  },
);

test("the exempt functions exist, and have gained no options", () => {
  for (const name of WITHOUT_OPTIONS)
    expect(String(tutorlab[name]).split("\n")[0], name).not.toMatch(/^undefined|options/);
});

test("the refusal names the nearest option, and spares one that is undefined", async () => {
  await expect(tutorlab.rejudge("runs/pilot", { maxcost: 0 })).rejects.toThrow('the nearest is "maxCost"');
  expect(() => tutorlab.entropy([5, 5], { bsae: 2 })).toThrow('the nearest is "base"');
  expect(() => tutorlab.entropy([5, 5], 2)).toThrow(/give an object/);
  expect(tutorlab.entropy([5, 5], { base: 2, stray: undefined })).toBe(1);
});
