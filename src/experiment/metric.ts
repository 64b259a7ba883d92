import type { Metric } from "../engine/metric.js";
import { InputError, option } from "../io/input-error.js";
import { marginIn } from "./margin.js";
import type { MetricChoice } from "./options.js";

/** Counts that spell out a named metric bring its direction and margin. */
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
