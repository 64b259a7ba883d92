import type { Metric } from "../engine/metric.js";
import { InputError } from "../io/input-error.js";
import type { Unit } from "../stats/sample.js";
import { type Margin, marginIn } from "./margin.js";

export interface MetricChoice {
  /** A named metric, one count (`kills`) or a ratio of two (`hits/shots`). The default is the first named one. */
  readonly metric?: string;
  /** The largest loss that does not matter: a number in the metric's units, or for a rate a text such as `5%`. */
  readonly margin?: Margin;
  readonly lowerIsBetter?: boolean;
  /** What counts once: each `seed` (the default), or as in the paper each distinct `game`. */
  readonly unit?: Unit;
}

/** Counts that spell out a named metric bring its direction and margin. */
function metricOfCounts(named: Readonly<Record<string, Metric>>, text: string): Metric {
  const parts = text.split("/").map((part) => part.trim());
  const [count, per] = parts;
  if (parts.length > 2 || parts.includes("")) {
    throw new InputError(`--metric: expected a name, or a ratio such as hits/shots, but found "${text}".`);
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
