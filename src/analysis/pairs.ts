import type { Cell } from "../definition/cell.js";
import { checkChoice } from "../stats/columns.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { Pairs } from "./contrast.js";
import { type Codes, eachTurnOnce, type Scores, type Series, someNames, stackScores, takeScores } from "./scores.js";

const KINDS = ["tutors", "conditions"] as const;

const APART =
  "The two sides share no turn. Unless students were assigned at random, a difference may be theirs and not the tutors'.";

/** The tutor of a condition's effect over all tutors. */
export const POOLED = "all tutors";

/** Which contrasts to make. */
export type PairingOptions = {
  /** Tutors within each condition, or the conditions of each tutor. Default: both. */
  between?: (typeof KINDS)[number];
  /** Subtract only this tutor, or only a condition such as "mode=plain". Default: every pair. */
  versus?: string;
  /** Include breakdowns, such as the confusion matrix. Default false. */
  detail?: boolean;
};

/** Two series that differ only in tutor, or only in condition. The contrast is a minus b. */
export type Pairing = {
  /** A `pooled` contrast is that of two conditions over all tutors, and `a` and `b` are the first tutor's. */
  kind: (typeof KINDS)[number] | "pooled";
  a: Series;
  b: Series;
  /** Pairs the episodes anew, since all contrasts' pairs together would fill the memory. */
  pair(): Paired;
};

/** A contrast's pairs, and its description as if it were a cell. */
export type Paired = {
  pairs: Pairs;
  /** For two recorded tutors that spoke at different turns, and so have no pairs: each side's own episodes. */
  unpaired?: Pairs;
  contrast: Pick<Cell, "unit"> & { about: Cell["about"] & { versus: string } };
};

/** Every contrast of one metric in one group: each tutor or condition minus each one that is listed before it. */
export function pairingsOf(all: Series[], codes: Codes, { between, versus }: PairingOptions): Pairing[] {
  if (between !== undefined) checkChoice("between", between, KINDS);
  // People's episodes depend on both participant and item, and a paired test that clusters by one would be too sure.
  const series = all.filter(({ hasOwnUnit }) => !hasOwnUnit);
  const pairings = (between ? [between] : KINDS).flatMap((kind) => {
    // Scores from different judges are never subtracted: the difference could be the judges'.
    const heldFixed = ({ about, condition }: Series): string =>
      JSON.stringify([about.judge, kind === "tutors" ? Object.entries(condition).sort() : about.tutor]);
    // A tutor that ignores conditions is the same in each, unless they are runs of different logs.
    const canDiffer = (a: Series, b: Series): boolean =>
      kind === "tutors" || !(a.modelFree?.ignoresConditions || b.modelFree?.ignoresConditions) || areApart(a, b);
    return [...groupBy(series, heldFixed).values()].flatMap((members) =>
      members.flatMap((a, position) =>
        members
          .filter((b, at) => (versus === undefined ? at < position : b !== a && nameSide(kind, b, a) === versus))
          .filter((b) => !isConfounded(a, b) && canDiffer(a, b))
          .map((b): Pairing => ({ kind, a, b, pair: () => pairSeries(kind, a, b, codes) })),
      ),
    );
  });
  return [...pairings, ...poolTutors(pairings, codes)];
}

/** Two runs are contrasted within each condition, and two conditions within each run. */
function isConfounded({ condition: a }: Series, { condition: b }: Series): boolean {
  return a.run !== b.run && Object.keys({ ...a, ...b }).some((key) => key !== "run" && a[key] !== b[key]);
}

/** Whether both are recorded, and at different turns, as are the arms of an A/B test or the logs of two months. */
function areApart(a: Series, b: Series): boolean {
  if (!a.isRecorded || !b.isRecorded) return false;
  const own = new Set(a.scope);
  return !b.scope.some((episode) => own.has(episode));
}

/** Each contrast of two conditions that several models have, over all those models. */
function poolTutors(pairings: Pairing[], codes: Codes): Pairing[] {
  const ofModels = pairings.filter(({ kind, a }) => kind === "conditions" && !a.modelFree);
  const alike = groupBy(ofModels, ({ a, b }) => JSON.stringify([a.about.judge, a.condition, b.condition]));
  return [...alike.values()].flatMap((members): Pairing | [] => {
    if (members.length < 2) return [];
    const pair = (): Paired => {
      const parts = members.map((member) => member.pair());
      const stack = (side: "a" | "b"): Scores =>
        stackScores(
          parts.map(({ pairs }) => pairs[side]),
          codes.itemNames.length,
        );
      const abouts = parts.map(({ contrast }) => contrast.about);
      const { unit, about: first } = (parts[0] as Paired).contrast;
      const warnings = [...new Set(abouts.flatMap(({ warnings = [] }) => warnings))];
      const source = abouts.some(({ source }) => source === "simulated") ? "simulated" : first.source;
      return {
        pairs: { a: stack("a"), b: stack("b") },
        contrast: { unit, about: { ...first, tutor: POOLED, source, warnings } },
      };
    };
    return { ...(members[0] as Pairing), kind: "pooled", pair };
  });
}

/** The episodes that two series share, for a minus b. */
export function pairSeries(kind: Pairing["kind"], a: Series, b: Series, codes: Codes): Paired {
  const { pairs, unshared } = isAligned(a, b)
    ? { pairs: { a: a.scores, b: b.scores }, unshared: [] }
    : join(a, b, codes);
  const [own, other] = [a.about, b.about];
  const warnings = new Set([...(own.warnings ?? []), ...(other.warnings ?? [])]);
  const isApart = areApart(a, b);
  if (isApart) warnings.add(APART);
  else if (unshared.length > 0) {
    const names = someNames(
      unshared.map((episode) => codes.itemNames[codes.itemOf[episode] as number] as string).sort(),
    );
    warnings.add(`${unshared.length} episodes were run on one side only, and are left out. Their items: ${names}.`);
  }
  const judge = own.group.judge ?? other.group.judge;
  const about = {
    ...own,
    group: { ...own.group, ...(judge && { judge }) },
    versus: nameSide(kind, b, a),
    source: other.source === "simulated" ? other.source : own.source,
    warnings: [...warnings],
  };
  const unpaired = isApart && { unpaired: { a: eachTurnOnce(a).scores, b: eachTurnOnce(b).scores } };
  return { pairs, ...unpaired, contrast: { unit: a.unit, about } };
}

const bytesOf = (codes: Int32Array): Uint8Array => new Uint8Array(codes.buffer, codes.byteOffset, codes.byteLength);
const isSame = (a: Int32Array, b: Int32Array): boolean => Buffer.compare(bytesOf(a), bytesOf(b)) === 0;

/** Whether two series list the same episodes in the same order, as they mostly do. */
function isAligned({ scores: a, scope }: Series, { scores: b, scope: otherScope }: Series): boolean {
  return (
    isSame(scope, otherScope) &&
    (["episodes", "clusters", "repeats"] as const).every((name) => isSame(a[name], b[name]))
  );
}

const ABSENT = -2;
const NOT_APPLICABLE = -1;

/** By episode: its position among the series' scores, if it has one. */
function positionsOf({ scores, scope }: Series, count: number): Int32Array {
  const positions = new Int32Array(count).fill(ABSENT);
  for (let at = 0; at < scope.length; at++) positions[scope[at] as number] = NOT_APPLICABLE;
  for (let at = 0; at < scores.episodes.length; at++) positions[scores.episodes[at] as number] = at;
  return positions;
}

/** The episodes that both sides were given and that the metric applies to on either, and those that one side lacks. */
function join(first: Series, second: Series, { itemOf, itemNames }: Codes): { pairs: Pairs; unshared: number[] } {
  const [inFirst, inSecond] = [positionsOf(first, itemOf.length), positionsOf(second, itemOf.length)];
  const most = first.scores.values.length + second.scores.values.length;
  const [left, right, repeats] = [new Int32Array(most), new Int32Array(most), new Int32Array(itemNames.length)];
  const unshared: number[] = [];
  let count = 0;
  for (let episode = 0; episode < itemOf.length; episode++) {
    const own = inFirst[episode] as number;
    const other = inSecond[episode] as number;
    const isShared = own !== ABSENT && other !== ABSENT;
    if (isShared) (repeats[itemOf[episode] as number] as number)++;
    if (own < 0 && other < 0) continue;
    if (isShared) {
      left[count] = own;
      right[count++] = other;
    } else unshared.push(episode);
  }
  const [a, b] = [
    takeScores(first.scores, left.subarray(0, count)),
    takeScores(second.scores, right.subarray(0, count)),
  ];
  for (let at = 0; at < count; at++) {
    if (left[at] === NOT_APPLICABLE) {
      for (const name of ["items", "clusters", "sides"] as const) a[name]?.fill(b[name]?.[at] as number, at, at + 1);
    } else if (right[at] !== NOT_APPLICABLE && a.clusters[at] !== b.clusters[at]) {
      const sides = `${first.about.tutor} and ${second.about.tutor}`;
      const remedy = "Give `cluster` a column that describes the item";
      throw new InputError(`item ${itemNames[a.items[at] as number]} is in different clusters for ${sides}. ${remedy}`);
    }
    a.repeats[at] = repeats[a.items[at] as number] as number;
  }
  return { pairs: { a, b }, unshared };
}

/** What sets a series apart from another: its tutor, or a condition such as "mode=plain". */
export function nameSide(kind: Pairing["kind"], { about, condition }: Series, other: Series): string {
  if (kind === "tutors") return about.tutor;
  return Object.keys({ ...condition, ...other.condition })
    .filter((key) => condition[key] !== other.condition[key])
    .map((key) => `${key}=${condition[key] ?? ""}`)
    .join(", ");
}
