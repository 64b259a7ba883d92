import { isPercent, type Metric } from "../engine/metric.js";
import { judge } from "./hypothesis.js";
import type { Interval } from "./interval.js";
import type { Remedy } from "./remedy.js";
import { type EpisodeRow, NO_WAITING, TEACHER } from "./rows.js";
import type { Unit } from "./sample.js";
import { splitRows } from "./split.js";

/** The analysis of made-up episodes whose answer is known. */
export interface Control {
  readonly name: "positive" | "negative";
  readonly planted: { readonly time: number; readonly quality: number };
  readonly found: {
    readonly time: Interval | null;
    readonly quality: Interval | null;
    readonly remedy: Remedy | null;
  };
  readonly passed: boolean;
}

const ARM = "control";
const WAITING = "waiting";
/** Enough that five differ between any two arms, and by seed that 3 / n of their spread is within the margin. */
const FEWEST_GAMES = { seed: 40, game: 6 };
/** Enough for the bootstrap, which is what a larger study uses too. */
const MOST_GAMES = { seed: 100, game: 40 };

/** Games that differ widely, with a little noise between arms that sums to zero, so that the estimates are exact. */
function plantedRows(
  metric: Metric,
  games: number,
  margin: number,
  { time, quality }: Control["planted"],
): EpisodeRow[] {
  const cells = [
    [TEACHER, NO_WAITING, 0],
    [TEACHER, WAITING, time],
    [ARM, NO_WAITING, quality],
    [ARM, WAITING, time + quality],
  ] as const;
  return cells.flatMap(([arm, schedule, loss], cell) =>
    Array.from({ length: games }, (_, game) => {
      const spread = (game - (games - 1) / 2) / games;
      const score = margin * (20 + spread * (10 + cell / 4)) + (metric.better === "higher" ? -loss : loss);
      const counts = {
        [metric.count]: score,
        ...(metric.per && { [metric.per]: isPercent(metric) ? 100 : 1 }),
      };
      return { arm, schedule, seed: game, game, ticks: 1, decisions: 1, counts };
    }),
  );
}

/** Runs the analysis, with a study's metric and size, on data with both losses planted and on data with none. */
export function runControls(
  metric: Metric,
  seeds: number,
  unit: Unit = "seed",
  analyse = splitRows,
): Control[] {
  const { margin = 1, least: _least, most: _most, ...shape } = metric;
  const games = Math.min(MOST_GAMES[unit], Math.max(FEWEST_GAMES[unit], seeds));
  const request = {
    metric: ARM,
    definition: { ...shape, margin },
    unit,
    policies: [ARM],
    schedules: [WAITING],
  };
  return (["positive", "negative"] as const).map((name) => {
    const planted = name === "positive" ? { time: 3 * margin, quality: 2 * margin } : { time: 0, quality: 0 };
    const [{ time, policies }] = analyse(plantedRows(metric, games, margin, planted), request).splits;
    const { quality, remedy } = policies[ARM];
    const recovered = (interval: Interval | null, truth: number): boolean =>
      interval !== null &&
      Math.abs((interval.estimate ?? Number.NaN) - truth) < 1e-9 * margin &&
      (judge(interval, { above: 0 }) === "supported") === truth > 0;
    const passed =
      recovered(time, planted.time) &&
      recovered(quality, planted.quality) &&
      remedy === (name === "positive" ? "both" : "none");
    return { name, planted, found: { time, quality, remedy }, passed };
  });
}
