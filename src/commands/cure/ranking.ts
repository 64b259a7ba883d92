// From the rows of each policy's changes to their gains.

import type { Interval } from "../../stats/interval.js";
import { isAboveZero } from "../../stats/interval.js";
import type { Side } from "../../stats/rows.js";
import type { Scores } from "../../stats/scores.js";
import type { Statistic } from "../../stats/statistic.js";
import type { Change } from "./changes.js";

export interface Cure extends Pick<Change, "name" | "kind" | "takes" | "inflight"> {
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

function pairsAmong(count: number): number {
  return Math.max(1, (count * (count - 1)) / 2);
}

/** Largest gain first, and an undefined one last. */
export function rankCures(
  scores: Scores,
  others: ReadonlyMap<string, Scores>,
  now: Side,
  changes: readonly Change[],
  simultaneous: number,
  commandOf: (change: Change) => string,
): Cure[] {
  const scoreOf = (name: string): Statistic => scores.of(now.arm, name) as Statistic;
  const seen = scores.seenOn([now, ...changes.map(({ name }) => ({ arm: now.arm, schedule: name }))]);
  const lead = (one: string, other: string, among: number): Interval =>
    (scores.lead(scoreOf(one), scoreOf(other)) as Statistic).interval({ simultaneous: among, seen });
  const ranked = changes
    .map((change) => ({ change, gain: lead(change.name, now.schedule, simultaneous) }))
    .sort(
      (one, other) => (other.gain.estimate ?? -Number.MAX_VALUE) - (one.gain.estimate ?? -Number.MAX_VALUE),
    );
  const names = ranked.map(({ change }) => change.name);
  const isAhead = names.map((name, at) =>
    names.map((other, to) => at < to && isAboveZero(lead(name, other, pairsAmong(names.length)))),
  );
  return ranked.map(({ change, gain }, at) => {
    const { name, kind, takes, inflight } = change;
    const tiedWith = names.filter((_, to) => to !== at && !isAhead[at][to] && !isAhead[to][at]);
    const losses = [...others].map(([metric, other]) => {
      const loss = other.loss(other.of(now.arm, now.schedule), other.of(now.arm, name)) as Statistic;
      return [metric, loss.interval({ simultaneous: others.size })] as const;
    });
    return {
      name,
      kind,
      score: scoreOf(name).interval(),
      gain,
      tiedWith,
      worsens: Object.fromEntries(losses.filter(([, loss]) => isAboveZero(loss))),
      takes,
      ...(inflight && { inflight }),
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
