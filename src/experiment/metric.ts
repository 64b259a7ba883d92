import { isPercent, type Metric } from "../engine/metric.js";
import { InputError, option } from "../io/input-error.js";
import type { Bounds } from "../stats/interval.js";
import type { EpisodeRow } from "../stats/rows.js";
import { scaleOf, seenIn } from "../stats/scale.js";
import type { MetricChoice } from "./options.js";

/** A loss in the metric's units, or points of a rate, written as `5%`. */
export type Margin = number | string;

function refuseShare(given: Margin, cause: string): never {
  throw new InputError(
    `${given} is for a rate, but ${cause}. Give the margin as a number in the metric's units.`,
    option("margin"),
  );
}

function isOfHundred(metric: Metric): boolean {
  return isPercent(metric) || metric.unit === "%";
}

function refuseBeyond(given: Margin, margin: number, { low, high }: Bounds): void {
  if (margin < high - low) return;
  const advice = high === 1 && Number(given) < 100 ? ` For ${given} in a hundred, write ${given}%.` : "";
  throw new InputError(
    `the scores run from ${low} to ${high}, so no loss could matter with a margin of ${given}.${advice}`,
    option("margin"),
  );
}

/** In the metric's units: `5%` is 5 for a rate in percent, and 0.05 for a rate from 0 to 1. */
export function marginIn(metric: Metric, given: Margin): number {
  const { unit, least = Number.NEGATIVE_INFINITY, most = Number.POSITIVE_INFINITY } = metric;
  if (typeof given === "string" && unit !== undefined && !isOfHundred(metric) && most !== 1)
    refuseShare(given, `this metric has the unit "${unit}"`);
  const margin =
    typeof given === "number" ? given : Number(`${Number.parseFloat(given)}e${isOfHundred(metric) ? 0 : -2}`);
  refuseBeyond(given, margin, { low: least, high: most });
  return margin;
}

/** Refuses a percentage where some scores show that the metric is no rate. */
export function checkShare(metric: Metric, given: Margin | undefined, { low, high }: Bounds): void {
  if (typeof given !== "string" || isOfHundred(metric) || (low >= 0 && high <= 1)) return;
  refuseShare(given, `the score ${Number((low < 0 ? low : high).toPrecision(4))} is not between 0 and 1`);
}

/** Runs `checkShare`, and refuses a margin as large as the whole range of the metric. */
export function checkMargin(metric: Metric, given: Margin | undefined, rows: readonly EpisodeRow[]): void {
  if (given === undefined || rows.length === 0) return;
  checkShare(metric, given, seenIn(rows, metric));
  refuseBeyond(given, marginIn(metric, given), scaleOf(rows, metric).range);
}

/** Returns the metric of these counts. If they match a named metric, it inherits that one's direction and margin. */
function metricOfCounts(named: Readonly<Record<string, Metric>>, text: string): Metric {
  const parts = text.split("/").map((part) => part.trim());
  const [count, per] = parts;
  if (parts.length > 2 || parts.includes("")) {
    throw new InputError(
      `expected a name, or a ratio such as hits/shots, but found "${text}".`,
      option("metric"),
    );
  }
  const known = Object.values(named).find((other) => other.count === count && other.per === per);
  return (
    known ?? { count, ...(per && { per }), better: "higher", ...(text.trim() === "ticks" && { least: 0 }) }
  );
}

/** The chosen metric's name and definition. */
export function resolveMetric(
  named: Readonly<Record<string, Metric>>,
  { metric = Object.keys(named)[0], margin, lowerIsBetter }: MetricChoice,
): { metric: string; definition: Metric } {
  const definition: Metric = {
    ...(Object.hasOwn(named, metric) ? named[metric] : metricOfCounts(named, metric)),
    ...(lowerIsBetter && { better: "lower" }),
  };
  return {
    metric,
    definition: margin === undefined ? definition : { ...definition, margin: marginIn(definition, margin) },
  };
}
