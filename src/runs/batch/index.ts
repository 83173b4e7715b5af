import { InputError } from "../../tables/input-error.js";
import type { Player } from "../cast.js";
import type { Controls } from "../execute.js";
import type { RunFolder } from "../folder.js";

export async function inBatches(_players: Player[], _folder: RunFolder, _controls: Controls): Promise<Player[]> {
  throw new InputError("--batch is not available yet");
}
