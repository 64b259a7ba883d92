import { gapTicks } from "../emulator/gaps.js";
import { wholeMultiple } from "../io/quantities.js";
import type { RequestSettings } from "./requests.js";
import { isLog, timingOf } from "./schedules.js";
import { playedRequests } from "./slow-log.js";
import type { Clock, ScheduleSpec } from "./spec.js";

/** A latency that whole ticks and the lag turn into another delay. A log's are the means over its answers. */
export interface PlayedDelay {
  readonly schedule: string;
  readonly latencyMs: number;
  /** From an observation to the start of the first step that its answer drives, without any observation delay. */
  readonly delayMs: number;
}

/** What planning needs to know of a fixed latency or a log. */
export interface RequestFacts {
  readonly requests: number;
  readonly hasFailures: boolean;
  readonly delay?: PlayedDelay;
  /** The mean over its answers. */
  readonly latencyMs: number;
  /** For a fixed latency that fills its last tick: how many ticks it is. Any overhead would add one. */
  readonly edgeTicks?: number;
}

const EDGE_TICKS = 0.01;

/** Undefined for a schedule that states no latency. */
export function requestFactsOf(spec: ScheduleSpec, clock: Clock): RequestFacts | undefined {
  if (spec.kind !== "fixed" && !isLog(spec)) return undefined;
  const [{ tickMs }, { lag }] = [clock, timingOf(spec, clock)];
  const { count, successful, latencyMs, failed } = playedRequests(
    spec as ScheduleSpec<RequestSettings>,
    tickMs,
  );
  let [totalMs, totalTicks] = [0, 0];
  for (let index = 0; index < count; index++) {
    if (failed(index)) continue;
    totalMs += latencyMs(index);
    totalTicks += gapTicks(latencyMs(index), tickMs) + lag - 1;
  }
  const delay = {
    schedule: spec.text,
    latencyMs: totalMs / successful,
    delayMs: (totalTicks * tickMs) / successful,
  };
  const isAsStated = delay.latencyMs === delay.delayMs || wholeMultiple(delay.latencyMs, delay.delayMs) === 1;
  const ticks = gapTicks(delay.latencyMs, tickMs);
  // A controller pads in whole ticks, so a pad has no edge.
  const isOnEdge =
    !isLog(spec) && !Object(spec.values).padMs && delay.latencyMs > (ticks - EDGE_TICKS) * tickMs;
  return {
    ...{ requests: count, hasFailures: successful < count, latencyMs: delay.latencyMs },
    ...(!isAsStated && { delay }),
    ...(isOnEdge && { edgeTicks: ticks }),
  };
}
