import { homedir } from "node:os";
import { join } from "node:path";

/** Where tutorlab keeps what it converts, or downloads from elsewhere than Hugging Face. */
export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tutorlab");
}
