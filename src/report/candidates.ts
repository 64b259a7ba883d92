// Several policies, each at its own latency.

import type { Metric } from "../engine/metric.js";
import type { SceneSummary } from "../experiment/experiment.js";
import type { Interval } from "../stats/interval.js";
import { axisLabel, seriesColour } from "./charts.js";
import { MetricFormat, milliseconds } from "./numbers.js";
import { type Block, table } from "./view.js";
export interface Rival {
  readonly label: string;
  readonly schedule: string;
  readonly score: Interval;
  readonly paused?: Interval | null;
}

/** One ranked table, and each score against its mean latency. A plot of losses would flatter a policy that is bad even paused. */
export function rivalBlocks(
  rivals: readonly Rival[],
  {
    metric,
    definition,
    latenciesMs = {},
  }: Pick<SceneSummary, "latenciesMs"> & { readonly metric: string; readonly definition: Metric },
): [table: Block, plot: Block] {
  if (rivals.length < 2) return [false, false];
  const format = new MetricFormat(
    definition,
    rivals.flatMap(({ score, paused }) => [score, paused]),
  );
  const merit = ({ score }: Rival): number =>
    (definition.better === "higher" ? 1 : -1) * (score.estimate ?? Number.NaN) || 0;
  const ranked = rivals.toSorted(
    (one, other) =>
      Number(one.score.estimate === null) - Number(other.score.estimate === null) ||
      merit(other) - merit(one),
  );
  const timed = ranked.filter(({ schedule }) => Object.hasOwn(latenciesMs, schedule));
  const rows = ranked.map(({ label, schedule, score, paused }) => [
    label,
    format.plain(score),
    format.plain(paused && { ...paused, low: null }),
    Object.hasOwn(latenciesMs, schedule) ? milliseconds(latenciesMs[schedule]) : schedule,
  ]);
  return [
    table([["Policy, best first", axisLabel("Score", format.scoreUnit), "Paused", "Latency"], ...rows]),
    timed.length > 1 && {
      name: "score-against-latency",
      title: "Each policy's score at its own latency",
      chart: {
        series: timed.map(({ label, schedule, score }, index) => ({
          label,
          colour: seriesColour(index),
          runs: [[{ x: latenciesMs[schedule], ...score }]],
        })),
        xAxis: "mean latency (ms)",
        yAxis: axisLabel(metric, format.scoreUnit),
        fromZero: false,
      },
    },
  ];
}
