import { isDeepStrictEqual } from "node:util";
import type { Counts } from "../engine/metric.js";
import type { ChunkUse } from "../engine/policy.js";
import { definedOrNull } from "./interval.js";

/** One episode, from any source: the emulator, the conveyor, live play or an imported table. */
export interface EpisodeRow {
  /** Which of a suite's scenes it was played in. */
  readonly task?: string;
  /** Who played: `teacher`, or a policy's label. */
  readonly arm: string;
  readonly schedule: string;
  /** Which of several deployments of the arm this is, such as a cure's name. Scores are then by variant, and not by schedule. */
  readonly variant?: string;
  readonly seed: number;
  /** Seeds with one `game` are copies of each other. With the unit `game` they count once. */
  readonly game: number;
  /** Which of the arm's models played, where its label stands for several. */
  readonly model?: string;
  /** Which repetition this was: of a live study, or of the training or evaluation behind a table. */
  readonly run?: number;
  /** Names the arm and schedule, as in `teacher on none`, that has this one's policy and timeline by construction. */
  readonly sameAs?: string;
  readonly ticks: number;
  readonly decisions: number;
  readonly counts: Counts;
  /** The metric's counts on this seed with the idle action alone, which show how bad an episode can be. */
  readonly whenIdle?: Counts;
  /** Where the policy answered in chunks. */
  readonly chunks?: ChunkUse;
}

/** The column of `episodes.csv` for one of the counts of idling. */
export function idleColumn(count: string): string {
  return `whenIdle:${count}`;
}

/** A row's fields beside its counts, in the order of `episodes.csv`. No count may have one of these names. */
export const FIXED_FIELDS = ["arm", "schedule", "seed", "game", "ticks", "decisions"] as const;
export const OPTIONAL_FIELDS = ["model", "run", "sameAs"] as const;
/** These are columns only in some runs, so in the others a count may have their names. */
export const TASK_FIELD = "task";
export const VARIANT_FIELD = "variant";

/** What a score is looked up by: an arm, and a schedule or variant. */
export type Side = Pick<EpisodeRow, "arm" | "schedule">;

/** What a row is scored under, beside its arm. */
export function conditionOf({ schedule, variant }: Pick<EpisodeRow, "schedule" | "variant">): string {
  return variant ?? schedule;
}

export function nameOfSide(side: Side): string {
  return `${side.arm} on ${conditionOf(side)}`;
}

/** For each side, the name of the first that is built as it is, or nothing if it is that first one. */
export function findCopies<Item extends Side>(
  sides: readonly Item[],
  constructionOf: (side: Item) => string,
): (string | undefined)[] {
  const firsts = new Map<string, string>();
  return sides.map((side) => {
    const construction = constructionOf(side);
    const first = firsts.get(construction) ?? nameOfSide(side);
    firsts.set(construction, first);
    return first === nameOfSide(side) ? undefined : first;
  });
}

/** The teacher's arm. */
export const TEACHER = "teacher";
/** The arm of the teacher that reads only the sentence. */
export const SENTENCE_TEACHER = "teacher-on-sentence";
/** The schedule on which the world waits for every answer. */
export const PAUSED = "paused";
/** The schedule on which the world runs, but every answer is instant. */
export const NO_WAITING = "none";

/** What an episode's score is taken from. */
export type Scored = Pick<EpisodeRow, "ticks" | "decisions" | "counts" | "whenIdle">;

/** One of a row's counts. `ticks` and `decisions` serve as counts too. */
export function countOf(row: Scored, name: string): number | undefined {
  if (Object.hasOwn(row.counts, name)) return row.counts[name];
  return name === "ticks" || name === "decisions" ? row[name] : undefined;
}

/** A copy of JSON that takes no more memory than it must, as its own copies do. V8 gives an object that grew room to spare. */
export function compacted<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

/** A count summed over rows. */
export function totalOf(rows: readonly EpisodeRow[], name: string): number {
  return rows.reduce((total, row) => total + (countOf(row, name) ?? Number.NaN), 0);
}

/** A count of the rows that were played with a period of several ticks, where most ticks need no decision. */
export const SKIPPED_TICKS = "ticks:skipped";

/** A count of `cure`'s rows with continuous actions: the squared change from each action to the next, as a mean over its numbers. */
export const SQUARED_CHANGE = "actions:squaredChange";

/** The share of ticks that passed unobserved: 1 − decisions / ticks, unless they were counted. */
export function skippedShareOf(rows: readonly EpisodeRow[]): number | null {
  const counted = totalOf(rows, SKIPPED_TICKS);
  const ticks = totalOf(rows, "ticks");
  return definedOrNull(Number.isNaN(counted) ? 1 - totalOf(rows, "decisions") / ticks : counted / ticks);
}

export function isSameEpisode(one: Scored, other: Scored): boolean {
  return (
    one.ticks === other.ticks &&
    one.decisions === other.decisions &&
    isDeepStrictEqual(one.counts, other.counts)
  );
}

/** Whether there are several seeds, all of one game, and each player on each schedule had the same episode in all. */
export function isOneEpisode(rows: readonly EpisodeRow[]): boolean {
  if (rows.some(({ game }) => game !== rows[0].game) || rows.every(({ seed }) => seed === rows[0].seed))
    return false;
  const players = groupBy(rows, (row) => JSON.stringify([nameOfSide(row), row.model, row.run]));
  return [...players.values()].every((own) => own.every((row) => isSameEpisode(row, own[0])));
}

/** Items by key, with keys and items in their first order. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  // Counted first, since lists that grow to millions leave twice their size in garbage.
  const all: readonly Item[] = Array.isArray(items) ? items : [...items];
  const [numbers, sizes, groupOf] = [new Map<Key, number>(), [] as number[], new Uint32Array(all.length)];
  for (let index = 0; index < all.length; index++) {
    const key = keyOf(all[index]);
    let group = numbers.get(key);
    if (group === undefined) {
      group = sizes.push(0) - 1;
      numbers.set(key, group);
    }
    groupOf[index] = group;
    sizes[group]++;
  }
  const groups = sizes.map((size) => new Array<Item>(size));
  for (let index = all.length - 1; index >= 0; index--)
    groups[groupOf[index]][--sizes[groupOf[index]]] = all[index];
  return new Map([...numbers].map(([key, group]) => [key, groups[group]]));
}

/** An empty record by seed. Where seeds are near each other it is an array inside, and a tenth of a `Map`'s cost. */
export function bySeed<Value>(): Record<number | string, Value | undefined> {
  return Object.create(null);
}

/** Up to some thousands of long lists as one. `flat` would leave twice their size in garbage. */
export function joined<Item>(lists: readonly (readonly Item[])[]): readonly Item[] {
  return lists.length === 1 ? lists[0] : ([] as Item[]).concat(...lists);
}

/** The items that pass the test. Mostly all do, and then millions of them are not copied. */
export function keeping<Item>(items: readonly Item[], test: (item: Item) => boolean): readonly Item[] {
  return items.every(test) ? items : items.filter(test);
}

/** The keys that the items have, in their first order, with no list of millions on the way. */
export function distinctBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Set<Key> {
  const keys = new Set<Key>();
  for (const item of items) keys.add(keyOf(item));
  return keys;
}
