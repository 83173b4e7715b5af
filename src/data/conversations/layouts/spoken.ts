import { groupBy } from "../../../support/collections.js";
import { InputError } from "../../../support/errors.js";
import { readText } from "../../../support/text-file.js";
import { decodeEntities } from "../../../support/xml.js";
import { foldId } from "../../tables/columns.js";
import { evidentKind } from "../speakers.js";
import { type Message, stemOf, type Transcript } from "../transcript.js";

const TIME = String.raw`\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?`;
const STAMP = String.raw`[[(]?(?:[\d/.-]{6,10},? )?${TIME}[\])]?`;
const NAME = String.raw`\p{L}[^:：\t?!=<>*]{0,59}?`;
/** "Ana: text", with a time before or after the name, in bold or not, or as Zoom saves a chat. */
const LABELLED = new RegExp(
  String.raw`^(?:[-*>] )?(?:${STAMP}\s*(?:- |From\s+)?)?[*_]{0,2}(${NAME})(?:\s+to\s+Everyone)?(?: ${STAMP})?[*_]{0,2} ?(?:：|:(?![\d/])|(?<=\p{L}):(?=\d))(?:[*_]{2})?\s*(.*)$`,
  "u",
);
/** A line above the speaker's words: "[Ana] 10:02:11" from Zoom, or "Ana   0:03" from Teams and Otter. */
const HEADING = new RegExp(String.raw`^(?:\[(${NAME})\] |(${NAME})(?: {2,}|\t))${TIME}$`, "u");
/** What a tutor writes before a colon, and what a transcript's first lines do. */
const NO_PERSON =
  /^(step|hint|tip|note|example|answer|question|problem|solution|part|option|check|remember|recall|try|first|second|third|next|then|now|finally|so|total|formula|rule|given|goal|result|equation|area|ratio|method|explanation|summary|reminder|important|date|time|title|topic|subject|grade|lesson|session|duration|participants?|attendees)(?!\p{L})/iu;
const SMALL_WORD = /^(de|del|la|le|da|di|du|van|von|der|bin|al|el|and|&)$/;

function isCapitalisedName(label: string): boolean {
  const words = label.replace(/\s*[([].*[)\]]$/, "").split(/\s+/);
  return words.length <= 5 && words.every((word) => !/^\p{Ll}/u.test(word) || SMALL_WORD.test(word));
}

/** Whether the words before a colon name a speaker, given all such words in the file. */
function speakerTest(found: readonly (RegExpExecArray | null)[], named: readonly string[]): (label: string) => boolean {
  const uses = groupBy(
    found.flatMap((match) => match?.[1]?.trim() ?? []),
    (label) => label,
  );
  const repeats = (label: string): boolean => (uses.get(label)?.length ?? 0) > 1;
  const isShort = (label: string): boolean => label.split(/\s+/).length <= 2;
  const isRole = (label: string): boolean =>
    evidentKind(label) !== undefined && (isShort(label) || isCapitalisedName(label));
  const mayBeName = (label: string): boolean =>
    !NO_PERSON.test(label) && (isCapitalisedName(label) || (isShort(label) && repeats(label)));
  const labels = [...uses.keys()];
  // Between "Tutor" and "Student", a lone "Careful:" is no third speaker.
  const hasOnlyRoles =
    labels.some((label) => isRole(label) && evidentKind(label) === "student") &&
    !labels.some((label) => repeats(label) && !isRole(label) && mayBeName(label));
  return (label) =>
    isRole(label) || (!hasOnlyRoles && mayBeName(label)) || named.some((name) => foldId(name) === foldId(label));
}

/** The messages of a `Name: text` transcript. A line with no name goes on from the line before. */
export function parseTranscript(text: string, named: readonly string[]): Message[] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const plain = lines.map((line) => line.replaceAll("\u00a0", " ").trim());
  const headings = plain.map((line) => HEADING.exec(line));
  const labels = plain.map((line) => LABELLED.exec(line));
  // A file has one style or the other, and in the first a colon is just a colon.
  const hasHeadings = headings.filter(Boolean).length > labels.filter(Boolean).length;
  const isSpeaker = speakerTest(labels, named);
  const messages: Message[] = [];
  for (const [index, line] of lines.entries()) {
    const [heading, label, last] = [headings[index], labels[index], messages.at(-1)];
    const speaker = (hasHeadings ? (heading?.[1] ?? heading?.[2]) : label?.[1])?.trim();
    if (speaker && (hasHeadings || isSpeaker(speaker)))
      messages.push({ speaker, text: hasHeadings ? "" : (label?.[2] ?? "") });
    else if (last?.speaker) last.text += `\n${line}`;
    else messages.push({ speaker: "", text: line });
  }
  return messages.map(({ speaker, text }) => ({ speaker, text: text.trim() }));
}

const VOICE = /<v(?:\.[^\s>]+)?\s+([^>]+)>/;
/** Only the tags that captions have, since "3 < x > 2" is mathematics. */
const TAG = /<\/?(?:[vcibu]|lang|ruby|rt|font)(?:\.[^\s>]+)?>|<(?:lang|font) [^>]*>|<\d[\d:.]+>|\{\\an\d\}/g;

const plainText = (marked: string): string => decodeEntities(marked.replace(TAG, "")).replace(/\s+/g, " ").trim();

/** The messages of WebVTT or SRT captions. Teams marks speakers as `<v Name>`, and Zoom as "Name: ". */
async function parseCaptions(text: string, path: string, named: readonly string[]): Promise<Message[]> {
  const { parseSync } = await import("subtitle");
  let cues: string[];
  try {
    cues = parseSync(text).flatMap((node) => (node.type === "cue" ? (node.data.text ?? "") : []));
  } catch (error) {
    throw new InputError(`not readable as captions (${(error as Error).message}); mend that line`, { path });
  }
  if (cues.some((cue) => VOICE.test(cue))) {
    return cues.flatMap((cue) => {
      const [before = "", ...voiced] = cue.split(VOICE).map(plainText);
      const spoken = voiced.flatMap((speaker, at) => (at % 2 ? [] : { speaker, text: voiced[at + 1] ?? "" }));
      return [{ speaker: "", text: before }, ...spoken];
    });
  }
  // In film subtitles a dash starts each speaker's line.
  const pieces = cues
    .flatMap((cue) => cue.split(/\n(?=- ?\p{L}[^:\n]*: )/u))
    .map(plainText)
    .filter(Boolean);
  const labels = pieces.map((piece) => LABELLED.exec(piece.replace(/^(-|>>) ?/, "")));
  const isSpeaker = speakerTest(labels, named);
  // Zoom names the speaker of every cue that it can. Other programs name a speaker only when the speaker changes.
  const namesEveryCue =
    labels.some((label, at) => label && label[1] === labels[at - 1]?.[1]) &&
    labels.filter(Boolean).length > pieces.length / 2;
  let speaker = "";
  return pieces.map((piece, at) => {
    const label = labels[at]?.[1]?.trim();
    const isNamed = label !== undefined && (isSpeaker(label) || (namesEveryCue && !/^\p{Ll}.* .* /u.test(label)));
    if (isNamed || namesEveryCue) speaker = isNamed ? label : "";
    return { speaker, text: isNamed ? (labels[at]?.[2] ?? "") : piece };
  });
}

/** A lesson in captions or a `Name: text` transcript, named after its file. `named` are known to be speakers. */
export async function readSpoken(path: string, named: readonly string[]): Promise<Transcript> {
  const text = (await readText(path)).replaceAll("\r", "\n");
  const isCaptions = /\.(vtt|srt)$/i.test(path) || text.startsWith("WEBVTT");
  const messages = isCaptions ? await parseCaptions(text, path, named) : parseTranscript(text, named);
  if (!messages.some(({ speaker }) => speaker)) {
    throw new InputError('no speaker is named; start each turn with a name and a colon, as in "Tutor: Why?"', { path });
  }
  return { id: stemOf(path), messages, fields: {}, otherColumns: {}, leftOut: {}, place: { path } };
}
