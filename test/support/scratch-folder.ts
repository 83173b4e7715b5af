import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** An empty folder, removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tutorlab-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A new file that holds the text, or the records as JSON Lines. */
export function scratchFile(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(
    path,
    Array.isArray(content) ? content.map((record) => `${JSON.stringify(record)}\n`).join("") : content,
  );
  return path;
}

export function readRecords(...path) {
  return readFileSync(join(...path), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
