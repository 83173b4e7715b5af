import { existsSync } from "node:fs";
import { join } from "node:path";
import { readLog } from "../../../store/append-log.js";
import { asInputError, InputError } from "../../../support/errors.js";
import { readJsonFile } from "../../../support/text-file.js";
import { validate } from "../../../support/validate.js";
import {
  type Design,
  designSchema,
  type Identity,
  recordSchema,
  STUDY_FILES,
  STUDY_FORMAT_VERSION,
  type StudyRecord,
} from "./format.js";
import { Participant } from "./participant.js";

/** A study's design and everyone in it. It knows them by pseudonym alone. */
export class Study {
  readonly participants = new Map<string, Participant>();
  readonly exclusions = new Map<string, string>();
  private readonly finishers: Participant[] = [];

  constructor(readonly design: Design) {}

  /** Those whose responses count: the first to finish each place, in the order in which they finished. */
  counted(): Participant[] {
    const byPlace = new Map<number, Participant>();
    for (const finisher of this.finishers) {
      if (finisher.status === "finished" && !byPlace.has(finisher.place)) byPlace.set(finisher.place, finisher);
    }
    return [...byPlace.values()];
  }

  /** Throws an `InputError` if the record cannot come next. Otherwise it is handed to `store`, and then takes effect. */
  add(record: StudyRecord, store?: (record: StudyRecord) => void): void {
    const { participant: pseudonym } = record;
    const participant = this.participants.get(pseudonym);
    const at = Date.parse(record.at);
    if (!participant) {
      if (!("place" in record) || !this.design.places[record.place ?? -1]) {
        throw new InputError(`nobody named ${pseudonym} has consented`);
      }
      store?.(record);
      this.participants.set(pseudonym, new Participant(this.design, pseudonym, record.place as number, at));
    } else if ("excluded" in record) {
      store?.(record);
      participant.status = "excluded";
      this.exclusions.set(pseudonym, record.excluded);
    } else {
      const expected = participant.actions.length;
      if (record.turn !== expected) throw new InputError(`${pseudonym} is at turn ${expected}, not ${record.turn}`);
      participant.check(record.action);
      store?.(record);
      participant.apply(record.action, at);
      if (participant.status === "finished") this.finishers.push(participant);
    }
  }
}

/** Throws an `InputError` if the folder is not a study that this release can read. */
export async function readDesign(folder: string): Promise<Design> {
  const path = join(folder, STUDY_FILES.design);
  if (!existsSync(path))
    throw new InputError('not a study folder; make one with "tutorlab study create"', { path: folder });
  const stored = (await readJsonFile(path)) as Design | null;
  if (stored && stored.formatVersion > STUDY_FORMAT_VERSION) {
    throw new InputError(`the study has format ${stored.formatVersion}; upgrade tutorlab to open it`, { path });
  }
  return validate(stored, designSchema, { path });
}

/** Reads a study, even while it is being served. Throws an `InputError` with the line of a damaged record. */
export async function readStudy(folder: string): Promise<Study> {
  const study = new Study(await readDesign(folder));
  const path = join(folder, STUDY_FILES.responses);
  for await (const { value, line } of readLog<StudyRecord>(path, "participant")) {
    try {
      study.add(validate(value, recordSchema));
    } catch (error) {
      throw new InputError(`${asInputError(error).message}; the file was edited or damaged`, { path, line });
    }
  }
  return study;
}

/** Each participant's link. None once identities.jsonl has been deleted. */
export async function readIdentities(folder: string): Promise<Identity[]> {
  const identities: Identity[] = [];
  for await (const { value } of readLog<Identity>(join(folder, STUDY_FILES.identities), "participant")) {
    identities.push(value);
  }
  return identities;
}
