import { readFile, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { cacheFolder } from "../../tables/cache-folder.js";
import { downloadFile, type RemoteFile, sizeOf } from "../../tables/download.js";
import type { PullOptions } from "../../tables/hub.js";
import { Refusal, request, withRetries } from "../../tables/hub-request.js";
import { explainFileError, InputError } from "../../tables/input-error.js";
import { MRBENCH_FILES } from "./replies.js";

export const MRBENCH_SOURCE = { repo: "kaushal0494/UnifyingAITutorEvaluation", revision: "bbef521d" };

const LISTING_FILE = "listing.json";
const entriesSchema = z.array(
  z.object({ path: z.string(), size: z.int(), sha: z.string(), download_url: z.url().nullable() }),
);

type Listed = RemoteFile & { url: string };

function folderOf(revision: string): string {
  return join(cacheFolder(), `mrbench-${encodeURIComponent(revision)}`);
}

/** Downloads both MRBench files from GitHub, checks each against its git blob id, and returns their folder. */
export async function pullMrBench({
  revision = MRBENCH_SOURCE.revision,
  onProgress,
  onWait,
}: PullOptions): Promise<string> {
  const folder = folderOf(revision);
  const listingPath = join(folder, LISTING_FILE);
  try {
    // A branch can move, so only the pinned commit's listing is used again.
    const remembered =
      revision === MRBENCH_SOURCE.revision
        ? await readFile(listingPath, "utf8")
            .then(JSON.parse)
            .catch(() => undefined)
        : undefined;
    const files: Listed[] =
      remembered ??
      (await Promise.all(Object.values(MRBENCH_FILES).map((path) => withRetries(() => list(path, revision), onWait))));
    const totalBytes = files.reduce((sum, { size }) => sum + size, 0);
    let finished = 0;
    for (const file of files) {
      const target = join(folder, file.path);
      const onBytes = (bytes: number): void => onProgress?.({ file: file.path, bytes: finished + bytes, totalBytes });
      await downloadFile(file, { url: new URL(file.url), target, partial: `${target}.partial`, onBytes, onWait });
      finished += file.size;
    }
    if (!remembered) await writeFile(listingPath, JSON.stringify(files));
    return folder;
  } catch (error) {
    if (!(error instanceof Refusal)) throw explainFileError(error, folder);
    const remedy = error.status === 403 ? "GitHub limits requests by the hour, so try later" : "check the revision";
    throw new InputError(`${error.message} for "${revision}" of ${MRBENCH_SOURCE.repo}; ${remedy}`);
  }
}

/** The folder of the pinned commit, if it has been downloaded. Uses no network. */
export async function cachedMrBench(): Promise<string | undefined> {
  const folder = folderOf(MRBENCH_SOURCE.revision);
  const sizes = await Promise.all(Object.values(MRBENCH_FILES).map((path) => sizeOf(join(folder, path))));
  return sizes.includes(-1) ? undefined : folder;
}

/** Asks for the file's folder, since an answer about the file itself would hold its whole content. */
async function list(path: string, revision: string): Promise<Listed> {
  const api = process.env.GITHUB_API_URL || "https://api.github.com";
  const url = new URL(`${api}/repos/${MRBENCH_SOURCE.repo}/contents/${posix.dirname(path)}`);
  url.searchParams.set("ref", revision);
  const answer = await json((await request(url)).body).catch((error) => {
    if (!(error instanceof SyntaxError)) throw error;
  });
  const entry = entriesSchema.safeParse(answer).data?.find((listed) => listed.path === path);
  if (!entry?.download_url) throw new InputError(`${url.host} lists no ${path} at "${revision}"; check the revision`);
  return { path, size: entry.size, hash: entry.sha, url: entry.download_url };
}
