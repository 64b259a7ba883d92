// Plays ever slower schedules, to find where latency starts to cost more than the margin.

import type { ScheduleSpec } from "../schedules/spec.js";
import { type Interval, isWithin } from "../stats/interval.js";
import type { EpisodeRow } from "../stats/rows.js";
import { Scores } from "../stats/scores.js";
import type { Statistic } from "../stats/statistic.js";
import type { TrialRunner } from "./runner.js";
import { slowTimelineOf } from "./slow-logs.js";
import { type Trial, varied } from "./trial.js";
/** Plays a schedule, and returns what its latency costs compared with zero latency. */
export type CostOf = (spec: ScheduleSpec) => Promise<Interval>;

/**
 * `instant` is an arm at zero latency, and `waiting` the same arm as deployed. The episodes in `beside` only widen the
 * known range of scores.
 */
export function waitingCosts(
  runner: TrialRunner,
  instant: readonly Trial[],
  beside: readonly EpisodeRow[],
  waiting = instant,
): CostOf {
  const [{ definition, unit }] = runner.suite;
  return async (schedule) => {
    const rows = await runner.play([
      ...varied(instant, { variant: "instant" }),
      ...varied(waiting, { variant: "waiting", schedule }),
    ]);
    const scores = new Scores(rows.flat(), definition, unit, beside);
    const [{ arm }] = instant;
    return (scores.loss(scores.of(arm, "instant"), scores.of(arm, "waiting")) as Statistic).interval();
  };
}

interface Step {
  readonly spec: ScheduleSpec;
}

export interface Scan<Own extends Step> {
  readonly played: readonly (Own & { readonly cost: Interval })[];
  /** The steps before the first that may cost more than the margin. */
  readonly safe: Scan<Own>["played"];
}

/**
 * Plays the steps, which go from the fastest down, until `isLast`. It never bisects, since loss does not rise steadily
 * with latency. The order is fixed, so that trying many steps adds no false claim.
 */
export async function scan<Own extends Step>(
  steps: readonly Own[],
  costOf: CostOf,
  margin: number,
  isLast: (cost: Interval) => boolean,
): Promise<Scan<Own>> {
  const played: Scan<Own>["played"][number][] = [];
  for (const step of steps) {
    const cost = await costOf(step.spec);
    played.push({ ...step, cost });
    if (isLast(cost)) break;
  }
  const unsafe = played.findIndex(({ cost }) => !isWithin(cost, margin));
  return { played, safe: unsafe < 0 ? played : played.slice(0, unsafe) };
}

/** Returns the slowest safe step that is still safe on the pessimistic version of its log. */
export async function slowestSafeOnSlowLog<Own extends Step>(
  { session, suite }: TrialRunner,
  safe: readonly Own[],
  costOf: CostOf,
): Promise<Own | undefined> {
  for (const step of safe.toReversed()) {
    const slow = await slowTimelineOf(session, suite, step.spec);
    if (!slow || slow.waits === "never") return step;
    if (slow.waits === "sometimes" && isWithin(await costOf(slow.spec), suite[0].definition.margin))
      return step;
  }
  return undefined;
}
