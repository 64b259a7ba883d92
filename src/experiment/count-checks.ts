// Validates the episodes' counts before they are scored, and warns of actions outside their bounds.

import type { Metric } from "../engine/metric.js";
import { InputError, option } from "../io/input-error.js";
import { runsInPython } from "../loaders/scenes.js";
import { countOf, type EpisodeRow, groupBy, nameOfSide, totalOf } from "../stats/rows.js";
import type { Experiment } from "./experiment.js";

/** As in python/tickgap/tally.py. */
const OUTSIDE_TICKS = "ticks:outsideBounds";
const LISTED_SIDES = 6;

/** The scene's own counts that a metric is made of. */
export function countsOfMetric({ count, per }: Metric): string[] {
  return (per === undefined ? [count] : [count, per]).filter(
    (name) => name !== "ticks" && name !== "decisions",
  );
}

/** Returns true for a reading such as `KEY.last`. Unlike a sum, a missing reading cannot be taken as 0. */
export function isReading(name: string): boolean {
  return /\.(last|max|min)$/.test(name);
}

/** Says which of the metric's counts the scene lacks, if any. */
export function metricFault(
  { setup, definition, facts }: Experiment,
  counted: ReadonlySet<string>,
): InputError | undefined {
  const missing = countsOfMetric(definition).find((name) => !counted.has(name));
  if (missing === undefined) return undefined;
  const known = [...new Set([...Object.keys(facts.metrics), "ticks", ...counted])].filter(
    (name) => name !== missing,
  );
  const more = runsInPython(setup.scene)
    ? " Any key of info also has KEY.max and KEY.min, and a dot leads into a nested dict."
    : "";
  return new InputError(
    `${setup.scene.name} has no "${missing}". It has ${known.join(", ")}.${more}`,
    option("metric"),
  );
}

/** Refuses a metric that some episodes lack. For a time to the goal, say, any default would give failures a score. */
export function refuseMissingReadings(
  experiment: Experiment,
  rows: readonly EpisodeRow[],
  counted: ReadonlySet<string>,
): void {
  for (const name of countsOfMetric(experiment.definition).filter(isReading)) {
    const lacks = (row: EpisodeRow): boolean => countOf(row, name) === undefined;
    if (!rows.some(lacks)) continue;
    if (!counted.has(name)) throw metricFault(experiment, counted);
    const sides = [...groupBy(rows, nameOfSide)].flatMap(([side, own]) =>
      own.some(lacks) ? `${own.filter(lacks).length} of ${own.length} of ${side}` : [],
    );
    throw new InputError(
      `the scene reported no ${name.replace(/\.\w+$/, "")} in ${rows.filter(lacks).length} of ${rows.length} episodes (${sides.slice(0, LISTED_SIDES).join(", ")}` +
        `${sides.length > LISTED_SIDES ? ", and more" : ""}), and 0 in its place would mislead. Have the scene report it in every ` +
        "episode, with the value that a failure deserves, or choose another metric.",
      option("metric"),
    );
  }
}

export function boundsWarnings(rows: readonly EpisodeRow[], counted: ReadonlySet<string>): string[] {
  if (!counted.has(OUTSIDE_TICKS)) return [];
  return [...groupBy(rows, ({ arm }) => arm)].flatMap(([arm, own]) => {
    const share = totalOf(own, OUTSIDE_TICKS) / totalOf(own, "ticks");
    return share > 0
      ? `On ${Number((100 * share).toPrecision(3))}% of the ticks of ${arm}, the action lay outside the bounds of the action space. It was passed on as it was.`
      : [];
  });
}
