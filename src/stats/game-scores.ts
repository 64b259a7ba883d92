import { isPercent, type Metric } from "../engine/metric.js";
import { conditionOf, type EpisodeRow, groupBy, type Side, totalOf } from "./rows.js";
import type { Unit } from "./sample.js";

/** One game's metric on two sides. */
export interface GamePair {
  /** The game's first seed. */
  readonly seed: number;
  readonly reference: number;
  readonly tested: number;
}

/** The seeds or games in which both sides have a score: a ratio has none where its denominator is 0. */
export function pairGames(
  rows: readonly EpisodeRow[],
  metric: Metric,
  unit: Unit,
  reference: Side,
  tested: Side,
): GamePair[] {
  const [references, tests] = [reference, tested].map(({ arm, schedule }) =>
    groupBy(
      rows.filter((row) => row.arm === arm && conditionOf(row) === schedule),
      (row) => (row.task === undefined ? row[unit] : `${row.task}\n${row[unit]}`),
    ),
  );
  const scoreOf = (own: readonly EpisodeRow[] = []): number =>
    ((isPercent(metric) ? 100 : 1) * totalOf(own, metric.count)) /
    (metric.per === undefined ? own.length : totalOf(own, metric.per));
  return [...tests]
    .map(([game, own]) => ({
      seed: own[0].seed,
      reference: scoreOf(references.get(game)),
      tested: scoreOf(own),
    }))
    .filter((pair) => Number.isFinite(pair.reference - pair.tested));
}
