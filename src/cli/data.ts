import { z } from "zod";
import { listData, pullData } from "../api/datasets.js";
import { benchmarkOption } from "../api/options.js";
import { buildMoments, buildOptions, describeDropped } from "../benchmarks/moments/lessons/build.js";
import { oneLine } from "../figures/text.js";
import { printTable } from "../figures/text-table.js";
import type { Interval } from "../stats/intervals/interval.js";
import { option, required } from "../support/validate.js";
import { defineCommand, json } from "./command.js";
import { printJson } from "./print.js";
import { progressDisplay } from "./progress.js";

export const pullCommand = defineCommand({
  arguments: { "<name>": 'a name from "tutorlab data list"' },
  options: {
    revision: option(z.string(), "a commit, branch or tag (default: the pinned commit)"),
    ...benchmarkOption.shape,
  },
  async action(options, name: string) {
    const display = progressDisplay();
    let lastReason = "";
    const folder = await pullData(name, {
      ...options,
      onProgress: display.onDownload,
      onWait({ seconds, reason }): void {
        // A lock is polled every second, which is worth one line.
        if (reason !== lastReason || seconds > 1) console.error(`\nWaiting ${seconds} s: ${reason}.`);
        lastReason = reason;
      },
    }).finally(display.stop);
    console.log(folder);
  },
});

export const listCommand = defineCommand({
  arguments: {},
  options: { ...benchmarkOption.shape, json },
  async action({ json, ...options }) {
    const datasets = await listData(options);
    if (json) return printJson(datasets);
    printTable({
      columns: ["name", "holds", "licence", "downloaded"],
      rows: datasets.map(({ name, description, licence, folder }) => [
        name,
        description,
        licence,
        folder ? "yes" : "no",
      ]),
      notes: datasets.flatMap(({ name, folder }) => (folder ? `${name}: ${folder}` : [])),
    });
  },
});

export const buildCommand = defineCommand({
  arguments: { "<lessons>": "a file or folder of lessons: tables, chat logs, captions or transcripts" },
  options: {
    ...buildOptions.shape,
    out: required(z.string(), "the .jsonl file to write", "file"),
    json: option(z.boolean(), "print the counts, every drop and the agreement as JSON"),
  },
  async action({ json, ...options }, source: string) {
    const { moments, dropped, leftOut, agreement } = await buildMoments(source, options);
    const count = (gold: string | null): number => moments.filter(({ dimension }) => dimension === gold).length;
    const labels = { scaffolding: count("scaffolding"), rigor: count("rigor"), unlabelled: count(null) };
    const lessons = new Set(moments.map(({ provenance }) => provenance.conv_id)).size;
    const withoutPersona = moments.filter(({ student }) => !student.trait).length;
    if (json)
      return printJson({ moments: moments.length, lessons, labels, withoutPersona, dropped, leftOut, agreement });
    const kinds = Object.entries(labels).flatMap(([label, number]) => (number > 0 ? `${number} ${label}` : []));
    const lines = [
      `Moments: ${moments.length} (${kinds.join(", ")}), written to ${options.out}`,
      `Lessons: ${lessons}`,
      ...describeDropped(dropped),
      ...Object.entries(leftOut).map(([what, count]) => `Left out ${count}: ${what}`),
      ...(agreement ? describeAgreement(agreement) : []),
      ...(withoutPersona > 0
        ? [`Without a persona: ${withoutPersona}. The student model writes one during a run.`]
        : []),
    ];
    console.log(lines.map(oneLine).join("\n"));
  },
});

function describeAgreement({ estimate, lower, upper, n, clusters, warnings }: Interval): string[] {
  if (estimate === null) return warnings;
  const alpha = `${estimate.toFixed(2)}, 95% interval ${lower?.toFixed(2)} to ${upper?.toFixed(2)}`;
  return [`Agreement between teachers: Krippendorff's alpha ${alpha} (spans: ${n}, lessons: ${clusters})`, ...warnings];
}
