// What a finding that a latency is harmless, or a remedy enough, must not be taken to mean.

import type { SceneSummary } from "../experiment/experiment.js";
import { parseScene, runsInPython } from "../loaders/scenes.js";
import { UNSEEN_STALLS } from "../schedules/slow-log.js";
import { type Interval, isWithin } from "../stats/interval.js";
import { type Sample, unseenShare } from "../stats/sample.js";
import type { SlowLogCheck, SplitAnalysis } from "../stats/split-types.js";
import { grouped, type MetricFormat, plural } from "./numbers.js";
import { present } from "./view.js";

function roughPercent(share: number): string {
  return `${Number((100 * Math.min(1, share)).toPrecision(2))}%`;
}

/** No interval bounds a failure that never occurred, so a verdict that something is enough says how rare one could be. */
export function describeUnseen(
  run: Pick<Sample, "seeds" | "games" | "resampled"> & Pick<SplitAnalysis, "boundsCrashes">,
): string {
  const missed = `A failure that strikes under ${roughPercent(unseenShare(run[run.resampled]))} of episodes could have been missed`;
  return run.boundsCrashes === false
    ? `${missed}, and nothing bounds what such a crash would cost, since idling has no score and the metric states no worst one.`
    : `${missed}.`;
}

export function describeSlowLog({ requests, holds }: SlowLogCheck): string {
  const log = `log of ${plural(requests, "request")}`;
  return holds
    ? `This holds on a slow version of the log too, but a ${log} can miss a stall that strikes under ${roughPercent(UNSEEN_STALLS / requests)} of them.`
    : `The loss is within the margin on the log as it is given, but not surely on a slow version of it, which a ${log} cannot rule out. Measure more requests, or play more seeds.`;
}

/** The same for a speed-up, which is raised until it holds on the slow version, if any does. */
export function describeSlowSpeedUp(check: SlowLogCheck, isFound: boolean): string {
  if (!check.holds && !isFound) return describeSlowLog(check);
  const less = "A smaller speed-up would do for the log as it is given, so a longer log may lower this one.";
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
  const delay = !ticks
    ? "a running world"
    : ticks === 1
      ? "one tick of delay"
      : `a delay of ${grouped(ticks)} ticks`;
  const cost = format.difference(loopLag);
  const canStepFiner = timing && !timing.periodMs && scene && runsInPython(parseScene(scene.split(", ")[0]));
  return present(
    (loopLag.low ?? loopLag.estimate ?? 0) > 0
      ? `But ${delay} already costs ${label} ${cost} of its paused score.`
      : `But ${delay} may already cost ${label} more than the margin: it loses ${cost} of its paused score.`,
    canStepFiner &&
      "To tell latencies under one tick apart, step the simulator more finely and give --period.",
  );
}
