// From the rows of each policy's changes to their gains.

import { isPercent, type Metric } from "../../engine/metric.js";
import type { Suite } from "../../experiment/suite.js";
import type { Interval } from "../../stats/interval.js";
import { isAboveZero } from "../../stats/interval.js";
import type { Side } from "../../stats/rows.js";
import { countOf, type EpisodeRow, SQUARED_CHANGE } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { Statistic } from "../../stats/statistic.js";
import { type Deployment, effortOf } from "./board.js";
import type { Change } from "./changes.js";
import { TODAY } from "./changes.js";

export interface Cure
  extends Pick<Change, "name" | "effort" | "takes" | "matches" | "inflight" | "requestsPerSecond"> {
  /** A team could make a `played` change. An `ideal` one shows what there is to gain. */
  readonly kind: "played" | "ideal";
  /** For a combination, the names of its parts. */
  readonly changes?: readonly string[];
  /** With continuous actions: the root mean square of their change in a tick, and whether that is surely well above today's. */
  readonly actionChange?: number;
  readonly isJerkier?: boolean;
  readonly score: Interval;
  /** Over the policy as it is. The intervals of all gains in a result hold at once. */
  readonly gain: Interval;
  /** The cures whose gain cannot be told from this one's. */
  readonly tiedWith: readonly string[];
  /** By name, the scene's other metrics that it surely makes worse, with the loss. */
  readonly worsens: Readonly<Record<string, Interval>>;
  /** Plays this cure alone. */
  readonly command: string;
}

/** The policy that scores best as it is, and its lead over each other. These intervals hold at once. */
export interface Choice {
  readonly policy: string;
  readonly leads: readonly { readonly rival: string; readonly lead: Interval }[];
}

export function pairsAmong(count: number): number {
  return Math.max(1, (count * (count - 1)) / 2);
}

/** Actions are called jerkier from this many times today's change in a tick. */
const JERKIER = 1.1;
const SMOOTHNESS: Metric = { count: SQUARED_CHANGE, per: "ticks", better: "lower" };

/** A cure can raise accuracy by shooting less, say, so a single scene's other metrics are watched too. */
export function otherScores(
  [{ facts, metric, definition, unit }, ...tasks]: Suite,
  rows: readonly EpisodeRow[],
): Map<string, Scores> {
  const watched = Object.entries(tasks.length === 0 ? facts.metrics : {}).filter(
    ([name, other]) =>
      name !== metric &&
      other.count + other.per !== definition.count + definition.per &&
      rows.every((row) =>
        [other.count, other.per ?? other.count].every((count) => countOf(row, count) !== undefined),
      ),
  );
  return Scores.ofEach(rows, watched, unit);
}

/** By name, the other metrics that are surely worse in one variant than in another, with the loss. */
export function harmsOf(
  others: ReadonlyMap<string, Scores>,
  label: string,
  from: string,
  to: string,
): Record<string, Interval> {
  const losses = [...others].map(([metric, other]) => {
    const loss = other.loss(other.of(label, from), other.of(label, to)) as Statistic;
    return [metric, loss.interval({ simultaneous: others.size })] as const;
  });
  return Object.fromEntries(losses.filter(([, loss]) => isAboveZero(loss)));
}

/** Undefined where the episodes did not count how their actions change. */
export function smoothnessOf(rows: readonly EpisodeRow[]): Scores | undefined {
  return SQUARED_CHANGE in rows[0].counts ? new Scores(rows, SMOOTHNESS) : undefined;
}

export function actionChangeOf(
  smoothness: Scores | undefined,
  label: string,
  variant: string,
): Pick<Cure, "actionChange" | "isJerkier"> {
  if (!smoothness) return {};
  const [own, today] = [variant, TODAY].map((name) => smoothness.of(label, name) as Statistic);
  // A ratio is in percent.
  const actionChange = Math.sqrt(own.value / (isPercent(SMOOTHNESS) ? 100 : 1));
  return {
    actionChange,
    isJerkier: own.value > JERKIER * JERKIER * today.value && isAboveZero(own.minus(today).interval()),
  };
}

/** Largest gain first, and an undefined one last. */
export function rankCures(
  {
    scores,
    others,
    smoothness,
  }: { readonly scores: Scores; readonly others: ReadonlyMap<string, Scores>; readonly smoothness?: Scores },
  label: string,
  changes: readonly Deployment[],
  simultaneous: number,
  commandOf: (deployment: Deployment) => string,
): Cure[] {
  const scoreOf = (name: string): Statistic => scores.of(label, name) as Statistic;
  const seen = scores.seenOn(
    [TODAY, ...changes.map(({ name }) => name)].map((schedule) => ({ arm: label, schedule })),
  );
  const lead = (one: string, other: string, among: number): Interval =>
    (scores.lead(scoreOf(one), scoreOf(other)) as Statistic).interval({ simultaneous: among, seen });
  const ranked = changes
    .map((change) => ({ change, gain: lead(change.name, TODAY, simultaneous) }))
    .sort(
      (one, other) => (other.gain.estimate ?? -Number.MAX_VALUE) - (one.gain.estimate ?? -Number.MAX_VALUE),
    );
  const names = ranked.map(({ change }) => change.name);
  const isAhead = names.map((name, at) =>
    names.map((other, to) => at < to && isAboveZero(lead(name, other, pairsAmong(names.length)))),
  );
  return ranked.map(({ change, gain }, at) => {
    const [{ name, changes: parts }, effort] = [change, effortOf(change)];
    const { inflight, requestsPerSecond } = parts.find(({ part }) => part === "pipeline") ?? {};
    return {
      name,
      kind: effort === null ? "ideal" : "played",
      effort,
      ...(parts.length > 1 && { changes: parts.map((part) => part.name) }),
      score: scoreOf(name).interval(),
      gain,
      tiedWith: names.filter((_, to) => to !== at && !isAhead[at][to] && !isAhead[to][at]),
      worsens: harmsOf(others, label, TODAY, name),
      ...actionChangeOf(smoothness, label, name),
      takes: parts.map(({ takes }) => takes).join(" "),
      ...(parts.length === 1 && parts[0].matches && { matches: parts[0].matches }),
      ...(inflight && { inflight, requestsPerSecond }),
      command: commandOf(change),
    };
  });
}

export function choosePolicy(scores: Scores, sides: readonly Side[]): Choice {
  const lead = (one: Side, other: Side): Statistic =>
    scores.lead(scores.of(one.arm, one.schedule), scores.of(other.arm, other.schedule)) as Statistic;
  const isDefined = (side: Side): boolean => !Number.isNaN(scores.of(side.arm, side.schedule)?.value);
  const best = sides.reduce((one, other) => (lead(other, one).value > 0 || !isDefined(one) ? other : one));
  const simultaneous = pairsAmong(sides.length);
  return {
    policy: best.arm,
    leads: sides
      .filter((side) => side !== best)
      .map((side) => ({ rival: side.arm, lead: lead(best, side).interval({ simultaneous }) })),
  };
}
