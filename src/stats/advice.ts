// From a policy's four scores to its remedy.

import { type Bounds, intervalOf } from "./interval.js";
import { chooseFirst, chooseRemedy, type Prospects, seedsToSettle } from "./remedy.js";
import { NO_WAITING, TEACHER } from "./rows.js";
import type { ScoreView } from "./scores.js";
import type { Advice } from "./split-types.js";
import type { Statistic } from "./statistic.js";
import type { IntervalOptions } from "./task-statistic.js";

function largerBounds(statistics: readonly Statistic[], options: IntervalOptions): Bounds {
  const all = statistics.map((statistic) => statistic.bounds(options));
  return { low: Math.max(...all.map(({ low }) => low)), high: Math.max(...all.map(({ high }) => high)) };
}

/** `seen` is the range of the scores of the policy's four arms. */
export function advise(scores: ScoreView, label: string, schedule: string, seen: Bounds): Advice {
  const { margin } = scores.metric;
  const [teacherInstant, teacherWaiting, instant, waiting] = [TEACHER, label].flatMap((arm) =>
    [NO_WAITING, schedule].map((clock) => scores.of(arm, clock)),
  );
  const gains = { "speed-up": scores.loss(instant, waiting), retrain: scores.loss(teacherWaiting, waiting) };
  const sureGains = {
    "speed-up": gains["speed-up"]?.interval({ seen }) ?? null,
    retrain: gains.retrain?.interval({ seen }) ?? null,
  };
  const first = margin === undefined ? null : chooseFirst(sureGains, margin);
  if (!teacherInstant || !teacherWaiting || !instant || !waiting)
    return { speedUpLeaves: null, retrainLeaves: null, remedy: null, first, seedsToSettle: null };

  // A policy may beat its teacher, so what a remedy leaves is measured from each of them with no waiting.
  const [gap, speedUp, retrain] = [waiting, instant, teacherWaiting].map((score) =>
    [teacherInstant, instant].map((best) => scores.loss(best, score) as Statistic),
  );
  const prospectsAt = (seedFactor?: number): Prospects => {
    const options = { seen, seedFactor };
    return {
      gap: gap[0].bounds(options),
      gains: { "speed-up": gap[1].bounds(options), retrain: (gains.retrain as Statistic).bounds(options) },
      leaves: { "speed-up": largerBounds(speedUp, options), retrain: largerBounds(retrain, options) },
    };
  };
  const prospects = prospectsAt();
  const largest = (statistics: readonly Statistic[]): number =>
    Math.max(...statistics.map(({ value }) => value));
  const remedy = margin === undefined ? null : chooseRemedy(prospects, margin);
  const isOpen = remedy === "inconclusive" && margin !== undefined;
  return {
    speedUpLeaves: intervalOf(largest(speedUp), prospects.leaves["speed-up"]),
    retrainLeaves: intervalOf(largest(retrain), prospects.leaves.retrain),
    remedy,
    first,
    seedsToSettle: isOpen ? seedsToSettle(prospectsAt, scores.sample.seeds, margin) : null,
  };
}

/** Whether the remedy leaves the latency as it is, and so trusts a log to have shown the worst of it. */
export function restsOnLatency({ remedy }: Advice): boolean {
  return remedy === "none" || remedy === "retrain" || remedy === "either";
}

/** The advice on a log, less what does not hold on its slow version. That is undefined where it could not be played. */
export function keptOnSlowLog<Own extends Advice>(
  advice: Own,
  slow: Advice | undefined,
  margin: number,
  requests: number,
): Own {
  if (!restsOnLatency(advice)) return advice;
  const holds =
    advice.remedy === "none" ? slow?.remedy === "none" : (slow?.retrainLeaves?.high ?? margin) < margin;
  const rest = advice.remedy === "either" ? "speed-up" : "inconclusive";
  return { ...advice, remedy: holds ? advice.remedy : rest, slowLog: { requests, holds } };
}
