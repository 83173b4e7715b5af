import { setImmediate as nextTurn } from "node:timers/promises";
import type { ReplySource } from "./ask.js";
import type { CallDispatcher } from "./call-dispatcher.js";

/** How far the tutors may get ahead of a slow judge, in episodes. It bounds the prompts held in memory. */
const MOST_AWAITING_JUDGES = 1024;
/** How far the run may get ahead of one slow episode. It bounds the results held in memory. */
const MOST_AWAITING_THEIR_TURN = 8192;
/** Episodes that ask no model never wait. They are kept together this often, and a Ctrl-C is heard. */
const BUSY_MS = 20;
/** More calls than any episode makes. */
const WAVE_PRIORITY = 1e6;

export type Schedule<Result> = {
  count: number;
  /** Episodes that may be with the tutors at once. */
  lanes: number;
  /**
   * Finish the oldest episodes first, for a run that may stop early. Otherwise an episode gives up its lane once it
   * reaches a judge, and a wave is as wide as the lanes.
   */
  strictlyInOrder: boolean;
  dispatcher: CallDispatcher;
  stop: AbortSignal;
  /** Receives the results, in the order of the episodes. It must not throw. */
  keep(results: Result[]): void;
};

/**
 * Plays episodes in order, several at once, until they end or `stop` aborts. `play` must not reject, and gives
 * undefined for an episode that the stop cut short.
 *
 * A result is kept only once all earlier ones are. Otherwise a stopped run would hold the episodes that happened to be
 * short. The replies of the others are in the journal, and cost nothing when the run resumes.
 *
 * Earlier waves of episodes go first, so that calls with a shared prefix stay close together and a stopped run has
 * whole rows. Within a wave, the episode that has made fewest calls goes first, so that none is left to finish alone.
 */
export async function playInWaves<Episode, Result>(
  episodes: Iterable<Episode>,
  play: (episode: Episode, call: ReplySource["call"]) => Promise<Result | undefined>,
  { count, lanes, strictlyInOrder, dispatcher, stop, keep }: Schedule<Result>,
): Promise<void> {
  let [left, inLanes, open] = [count, 0, 0];
  const ended = new Map<number, Result>();
  let [started, kept] = [0, 0];
  let wake = (): void => undefined;
  const until = async (isReady: () => boolean): Promise<void> => {
    while (!isReady()) await new Promise<void>((resolve) => (wake = resolve));
  };
  const due: Result[] = [];
  const keepDue = (): void => void (due.length > 0 && keep(due.splice(0)));
  let pauseAt = 0;

  async function start(episode: Episode, wavesToCome: number): Promise<void> {
    let priority = wavesToCome * WAVE_PRIORITY;
    let [hasLane, hasCalled] = [true, false];
    const leaveLane = (): void => {
      if (hasLane) inLanes--;
      hasLane = false;
      wake();
    };
    inLanes++;
    open++;
    const place = started++;
    const result = await play(episode, (call) => {
      if (!strictlyInOrder && call.role === "judge") leaveLane();
      [hasCalled, pauseAt] = [true, 0];
      return dispatcher.call(call, priority--);
    });
    if (result !== undefined) ended.set(place, result);
    if (due.length === 0 && !hasCalled) setImmediate(keepDue);
    for (; ended.has(kept); ended.delete(kept++)) due.push(ended.get(kept) as Result);
    if (hasCalled) keepDue();
    open--;
    leaveLane();
  }

  const hasRoom = (): boolean =>
    inLanes < lanes && open < lanes + MOST_AWAITING_JUDGES && ended.size < MOST_AWAITING_THEIR_TURN;
  for (const episode of episodes) {
    await until(() => stop.aborted || hasRoom());
    if (left % lanes === 0 && performance.now() >= pauseAt) {
      await nextTurn();
      pauseAt = performance.now() + BUSY_MS;
    }
    if (stop.aborted) break;
    // Waves are counted from the end, so that the last is a full one.
    start(episode, Math.floor(--left / (strictlyInOrder ? 1 : lanes)));
  }
  await until(() => open === 0);
  keepDue();
}
