import { join } from "node:path";
import { downloadFile, isIntact, type RemoteFile, sizeOf } from "./download.js";
import {
  cacheFolders,
  describeRepository,
  explainRefusal,
  type HubListing,
  type HubRepository,
  isOffline,
  listHubFiles,
  notCached,
  rememberedListing,
  repositoryUrl,
} from "./hub-listing.js";
import type { OnWait } from "./hub-request.js";
import { explainFileError, InputError } from "./input-error.js";

export { type HubListing, type HubRepository, listHubFiles };

const FILES_NAMED = 20;

/** What to download, as plain data. */
export type DatasetDefinition = HubRepository & {
  /** Paths in the repository. Default: all of its files. */
  files?: readonly string[];
};

/** `bytes` and `totalBytes` cover all the files that the cache lacks; `file` is the one under way. */
export type PullProgress = { file: string; bytes: number; totalBytes: number };

export type PullOptions = {
  /** A commit, branch or tag to take in place of the definition's. */
  revision?: string;
  /** Hash cached files again, and replace any that changed. Default false: only their sizes are checked. */
  recheck?: boolean;
  /** Never called when the cache holds everything. */
  onProgress?: (progress: PullProgress) => void;
  /** Called before each pause for a rate limit, a retry or another process. */
  onWait?: OnWait;
};

/**
 * Downloads a data set's or model's files from the Hugging Face hub, and returns their folder, which is named after
 * the commit. A file enters the folder only once it matches the hub's hash, and a broken download resumes.
 * Throws an `InputError` that names a gated or unknown repository, an unknown revision or an absent file.
 *
 * @example await pullDataset({ repo: "HuggingFaceH4/MATH-500", files: ["test.jsonl"] })
 */
export async function pullDataset(definition: DatasetDefinition, options: PullOptions = {}): Promise<string> {
  const { recheck = false, onProgress, onWait } = options;
  const repository = { ...definition, revision: options.revision ?? definition.revision };
  const listing = await listHubFiles(repository, { onWait });
  const { folder, lacking } = await compareWithCache(repository, listing, recheck);
  const totalBytes = lacking.reduce((sum, file) => sum + file.size, 0);
  let finishedBytes = 0;
  for (const file of lacking) {
    if (isOffline()) throw notCached(`an intact "${file.path}" of ${describeRepository(repository)}`);
    const urlPath = file.path.split("/").map(encodeURIComponent).join("/");
    const onBytes = (bytes: number): void =>
      onProgress?.({ file: file.path, bytes: finishedBytes + bytes, totalBytes });
    onBytes(0);
    await downloadFile(file, {
      url: new URL(`${repositoryUrl(repository)}/resolve/${listing.commit}/${urlPath}`),
      target: join(folder, file.path),
      partial: join(cacheFolders(repository).own, `${file.hash}.partial`),
      onBytes,
      onWait,
    }).catch((error) => {
      throw explainFileError(explainRefusal(error, repository, file.path), folder);
    });
    onBytes(file.size);
    finishedBytes += file.size;
  }
  return folder;
}

/** The folder of a data set whose files are all in the cache, or undefined. Uses no network. */
export async function cachedDataset(definition: DatasetDefinition): Promise<string | undefined> {
  const listing = await rememberedListing(definition);
  if (!listing) return undefined;
  const { folder, lacking } = await compareWithCache(definition, listing, false);
  return lacking.length === 0 ? folder : undefined;
}

async function compareWithCache(
  definition: DatasetDefinition,
  listing: HubListing,
  recheck: boolean,
): Promise<{ folder: string; lacking: RemoteFile[] }> {
  const folder = join(cacheFolders(definition).snapshots, listing.commit);
  const lacking: RemoteFile[] = [];
  for (const file of chooseFiles(definition, listing)) {
    const path = join(folder, file.path);
    if (!(recheck ? await isIntact(path, file) : (await sizeOf(path)) === file.size)) lacking.push(file);
  }
  return { folder, lacking };
}

function chooseFiles(definition: DatasetDefinition, { commit, files }: HubListing): RemoteFile[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  return [...new Set(definition.files ?? byPath.keys())].map((path) => {
    const file = byPath.get(path);
    if (file) return file;
    const known = [...byPath.keys()].slice(0, FILES_NAMED).join(", ") + (files.length > FILES_NAMED ? ", ..." : "");
    throw new InputError(`${describeRepository(definition)} has no file "${path}" at ${commit}; it has ${known}`);
  });
}
