// What repeating a live study shows: how its differences vary from run to run, and whether the arms skipped alike.
import type { Metric } from "../engine/metric.js";
import { studentQuantile } from "./distributions.js";
import { definedOrNull, type Interval } from "./interval.js";
import { mean, variance } from "./moments.js";
import { type EpisodeRow, groupBy, NO_WAITING, skippedShareOf, TEACHER } from "./rows.js";
import type { Unit } from "./sample.js";
import { Scores } from "./scores.js";

/** The teacher and a policy skipped alike when the ratio of their shares is within these bounds (section 4.1). */
export const SKIP_RATIO_BAND = [0.8, 1.25] as const;

/** An arm on a schedule. */
export interface Entrant {
  readonly arm: string;
  readonly schedule: string;
}

export interface SkipMatch {
  readonly run: number;
  /** The skipped shares of S and D. */
  readonly teacher: number;
  readonly policy: number;
  /** S over D. Null when D skipped nothing. */
  readonly ratio: number | null;
  /** Outside the band. The run still counts in every figure. */
  readonly flagged: boolean;
}

/** One policy's split with t intervals over runs. A figure that needs a missing arm is null. */
export interface RunSplit {
  readonly time: Interval | null;
  readonly quality: Interval | null;
  readonly gap: Interval | null;
  /** With a baseline: how much better this policy is. */
  readonly improvement?: Interval | null;
  readonly skipMatch: readonly SkipMatch[];
}

/** An estimate with its 95% t interval. */
export function studentInterval(estimate: number, standardError: number, degreesOfFreedom: number): Interval {
  const half = degreesOfFreedom >= 1 ? studentQuantile(0.975, degreesOfFreedom) * standardError : Number.NaN;
  return {
    estimate: definedOrNull(estimate),
    low: definedOrNull(estimate - half),
    high: definedOrNull(estimate + half),
  };
}

function matchSkips(run: number, scores: Scores, { arm, schedule }: Entrant): SkipMatch {
  const [teacher, policy] = [TEACHER, arm].map(
    (name) => skippedShareOf(scores.rows.get(name)?.get(schedule) ?? []) ?? 0,
  );
  const [least, most] = SKIP_RATIO_BAND;
  const flagged = teacher < least * policy - 1e-12 || teacher > most * policy + 1e-12;
  return { run, teacher, policy, ratio: definedOrNull(teacher / policy), flagged };
}

/** By each policy's arm. A run gives one paired difference, pooled over its games, and one run gives no interval. */
export function splitOverRuns(
  rows: readonly EpisodeRow[],
  metric: Metric,
  policies: readonly Entrant[],
  baseline?: Entrant,
  unit: Unit = "seed",
): Record<string, RunSplit> {
  const runs = [...groupBy(rows, ({ run = 1 }) => run)].map(([run, own]) => ({
    run,
    scores: new Scores(own, metric, unit),
  }));
  const loss = (from: Entrant, to: Entrant): Interval | null => {
    const losses = runs.flatMap(
      ({ scores }) =>
        scores.loss(scores.of(from.arm, from.schedule), scores.of(to.arm, to.schedule))?.value ?? [],
    );
    const { length } = losses;
    return length === 0
      ? null
      : studentInterval(mean(losses), Math.sqrt(variance(losses) / length), length - 1);
  };
  const instant = { arm: TEACHER, schedule: NO_WAITING };
  return Object.fromEntries(
    policies.map((policy): [string, RunSplit] => {
      const waiting = { arm: TEACHER, schedule: policy.schedule };
      return [
        policy.arm,
        {
          time: loss(instant, waiting),
          quality: loss(waiting, policy),
          gap: loss(instant, policy),
          ...(baseline && baseline.arm !== policy.arm && { improvement: loss(policy, baseline) }),
          skipMatch: runs.map(({ run, scores }) => matchSkips(run, scores, policy)),
        },
      ];
    }),
  );
}
