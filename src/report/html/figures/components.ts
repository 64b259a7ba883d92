import type { Interval } from "../../../stats/interval.js";
import { groupBy } from "../../../stats/rows.js";
import type { ScheduleSplit, SplitAnalysis } from "../../../stats/split-types.js";
import type { Figure } from "../parts.js";
import { lineChart, type Point } from "../plots/lines.js";
import { seriesColour, TIME } from "../plots/palette.js";
import { lossAxis, marginRule } from "./split.js";

/** Time and each policy's quality against the skipped share, as in the paper's Figure S12. */
export function components(result: SplitAnalysis): Figure | false {
  const splits = result.splits.filter(({ skippedShare }) => skippedShare !== null);
  if (splits.length < 2) return false;
  splits.sort((one, other) => (one.skippedShare ?? 0) - (other.skippedShare ?? 0));
  // A line would mislead between, say, independent skips and bursts, so it joins names that differ in one number.
  const families = groupBy(splits, ({ schedule }) => schedule.replace(/[\d.]*\d/, ""));
  const runsOf = (intervalOf: (split: ScheduleSplit) => Interval | null | undefined): Point[][] =>
    [...families.values()].map((family) =>
      family.flatMap((split) => {
        const interval = intervalOf(split);
        return interval
          ? [{ x: 100 * (split.skippedShare ?? 0), hollow: family.length === 1, ...interval }]
          : [];
      }),
    );
  const labels = [...new Set(splits.flatMap(({ policies }) => Object.keys(policies)))];
  const part = splits.some(({ time }) => time) ? "quality" : "speedGain";
  const series = [
    { label: "time", colour: TIME, runs: runsOf(({ time }) => time) },
    ...labels.map((label, index) => ({
      label: `${part} of ${label}`,
      colour: seriesColour(index),
      runs: runsOf(({ policies }) => policies[label]?.[part]),
    })),
  ].filter(({ runs }) => runs.flat().length > 0);
  const apart = [...families.values()]
    .filter((family) => family.length === 1)
    .map(([{ schedule }]) => schedule);
  return (
    series.length > 0 && {
      name: "components",
      title: "The loss as more ticks are skipped",
      caption:
        "Paired differences with 95% intervals. Lines join schedules of one " +
        `kind${apart.length > 0 ? `; hollow marks are, from the left, ${apart.join(", ")}` : ""}.`,
      drawing: lineChart({
        series,
        dodged: true,
        xAxis: "ticks skipped (%)",
        yAxis: lossAxis(result),
        yRules: marginRule(result),
      }),
    }
  );
}
