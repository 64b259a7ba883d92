// What a finding that a latency is harmless, or a remedy enough, must not be taken to mean.

import type { SceneSummary } from "../experiment/experiment.js";
import { parseScene, runsInPython } from "../loaders/scenes.js";
import { UNSEEN_STALLS } from "../schedules/slow-log.js";
import { type Interval, isWithin } from "../stats/interval.js";
import { type Sample, unseenShare } from "../stats/sample.js";
import type { SlowLogCheck, SplitAnalysis } from "../stats/split-types.js";
import { type MetricFormat, plural } from "./numbers.js";
import { present } from "./view.js";

function roughPercent(share: number): string {
  return `${Number((100 * Math.min(1, share)).toPrecision(2))}%`;
}

/** No interval bounds a failure that never occurred, so a verdict that something is enough says how rare one could be. */
export function describeUnseen(
  run: Pick<Sample, "seeds" | "games" | "resampled"> & Pick<SplitAnalysis, "boundsCrashes">,
): string {
  const missed = `With this many seeds, a failure in under ${roughPercent(unseenShare(run[run.resampled]))} of episodes could have been missed`;
  return run.boundsCrashes === false
    ? `${missed}, and the intervals do not allow for what it would cost.`
    : `${missed}.`;
}

export function describeSlowLog({ requests, holds }: SlowLogCheck): string {
  const log = `log of ${plural(requests, "request")}`;
  return holds
    ? `This holds on a pessimistic resample of the latency log too, but a ${log} can miss a stall that hits under ${roughPercent(UNSEEN_STALLS / requests)} of them.`
    : `The loss is within the margin on the latency log as measured, but may not be on a pessimistic resample of it, which a ${log} cannot rule out. Measure more requests, or play more seeds.`;
}

/** The same for a speed-up, which is raised until it holds on the slow version, if any does. */
export function describeSlowSpeedUp(check: SlowLogCheck, isFound: boolean): string {
  if (!check.holds && !isFound) return describeSlowLog(check);
  const less = "A smaller speed-up would do for the log as measured, so a longer log may lower this one.";
  return present(describeSlowLog({ ...check, holds: true }), !check.holds && less).join(" ");
}

/** Whether a loss that was measured is not surely within the margin. */
export function mayMatter(loss: Interval | null | undefined, margin: number | undefined): loss is Interval {
  return loss !== null && loss !== undefined && margin !== undefined && !isWithin(loss, margin);
}

/** What a policy loses from its paused score even with no waiting. `isObservedLate` counts the observation delay in. */
export function describeLag(
  label: string,
  loopLag: Interval,
  format: MetricFormat,
  { scene, timing }: { readonly scene?: string | null } & Partial<Pick<SceneSummary, "timing">>,
  isObservedLate = false,
): string[] {
  const ticks = timing && timing.lag + (isObservedLate ? timing.observationDelay : 0);
  const delay = ticks
    ? `each action takes effect ${plural(ticks, "tick")} late`
    : "the environment keeps running";
  const cost = format.difference(loopLag);
  const canStepFiner = timing && !timing.periodMs && scene && runsInPython(parseScene(scene.split(", ")[0]));
  return present(
    (loopLag.low ?? loopLag.estimate ?? 0) > 0
      ? `But even at zero latency ${delay}, which costs ${label} ${cost} of its paused score and cannot be recovered by a faster model.`
      : `But even at zero latency ${delay}, which costs ${label} ${cost} of its paused score, so more seeds are needed to show that this is within the margin.`,
    canStepFiner &&
      "To tell latencies under one tick apart, give the simulator a shorter --tick, and give the time between decisions as --period.",
  );
}
