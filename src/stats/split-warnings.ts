import { NO_WAITING, TEACHER, totalOf } from "./rows.js";
import { LEAST_UNITS } from "./sample.js";
import { MAX_TASKS, type Scores } from "./scores.js";
import type { ScheduleSplit } from "./split-types.js";

/** A ratio's denominators may differ this much between arms before the arms stop being comparable. */
const DENOMINATOR_TOLERANCE = 1.2;

/** What a reader must know about the intervals. */
export function sampleWarnings({
  sample: { games, seeds, resampled },
  basis,
  pooledBy,
  ignoresSeed,
  metric,
}: Scores): string[] {
  const { unit, units, resampling, seen, range } = basis;
  const ignored =
    ignoresSeed &&
    "The scene ignores its seed: every seed gave the same episode, which counts as one. Draw the start from the seed, " +
      "as reset(seed=…) lets you, to get intervals over episodes.";
  if (ignored && resampling === "none") return [ignored];
  if (resampling === "none") {
    const what =
      pooledBy === "task"
        ? "seeds in each task, or as many tasks"
        : resampled === "games"
          ? "distinct games"
          : "seeds";
    return [
      `Confidence intervals and verdicts need at least ${LEAST_UNITS} ${what}, but there ${units === 1 ? "is 1" : `are ${units}`}.`,
    ];
  }
  const isUnbounded = unit === "seed" && seen.low === seen.high && !Number.isFinite(range.high - range.low);
  return [
    ignored,
    pooledBy !== undefined &&
      `Seeds cannot be resampled within tasks, which takes ${LEAST_UNITS} in each and at most ${MAX_TASKS} tasks. So ` +
        `each ${pooledBy === "task" ? "task" : "seed of each task"} counts as one of ${units} seeds` +
        `${metric.per === undefined ? "" : `, and a task weighs as much as its ${metric.per}`}.`,
    games === 1 &&
      `All ${seeds} seeds are one game, so the intervals cover schedules only, and not other games.`,
    isUnbounded &&
      `Every episode scored ${seen.low}, so nothing shows what a rare failure would cost, and no interval can be set.`,
  ].filter((warning) => warning !== false);
}

function denominatorWarnings(scores: Scores, label: string, schedule: string): string[] {
  const { per } = scores.metric;
  if (per === undefined) return [];
  const square = [TEACHER, label].flatMap((arm) =>
    [NO_WAITING, schedule].flatMap((clock) => {
      const rows = scores.rows.get(arm)?.get(clock);
      return rows ? [{ name: `${arm} on ${clock}`, perEpisode: totalOf(rows, per) / rows.length }] : [];
    }),
  );
  square.sort((one, other) => one.perEpisode - other.perEpisode);
  const [fewest, most] = [square[0], square[square.length - 1]];
  if (fewest.perEpisode === 0) return [`The score of ${fewest.name} is undefined: it has no ${per}.`];
  if (most.perEpisode <= DENOMINATOR_TOLERANCE * fewest.perEpisode) return [];
  return [
    `The policies differ by more than 20% in ${per}: ${fewest.name} has ${fewest.perEpisode.toFixed(1)} an episode, and ` +
      `${most.name} ${most.perEpisode.toFixed(1)}. A ratio can look good on few ${per}, so check a count too.`,
  ];
}

/** The ways in which a split could mislead. */
export function splitWarnings(scores: Scores, splits: readonly ScheduleSplit[]): string[] {
  const warnings = sampleWarnings(scores);
  for (const { schedule, policies } of splits) {
    for (const label of Object.keys(policies)) {
      const lead = scores.lead(scores.of(label, schedule), scores.of(TEACHER, schedule))?.interval();
      if ((lead?.low ?? lead?.estimate ?? 0) > 0) {
        warnings.push(
          `${label} beats the teacher on ${schedule}, so retraining it on this teacher would not help.`,
        );
      }
      warnings.push(...denominatorWarnings(scores, label, schedule));
    }
  }
  return [...new Set(warnings)];
}
