// The least speed-up that brings a policy within the margin of its score with no waiting.

import { gapTicks } from "../../emulator/gaps.js";
import { firstHeldWhenSlow } from "../../experiment/slow-logs.js";
import type { Suite } from "../../experiment/suite.js";
import type { Session } from "../../run/session.js";
import { type RequestSettings, requestsOf } from "../../schedules/requests.js";
import { kindOf, spedUp } from "../../schedules/schedules.js";
import { STALL_FACTOR } from "../../schedules/slow-log.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { type Interval, isWithin } from "../../stats/interval.js";
import type { SlowLogCheck } from "../../stats/split-types.js";
import type { Circumstances, Deployment } from "./changes.js";

export interface LeastSpeedUp {
  /** This much is surely enough. It is 1 where nothing is needed, and null where no step was, or nothing shows a need. */
  readonly factor: number | null;
  /** The schedule at that factor. */
  readonly schedule: string | null;
  /** Whether every answer then comes within a tick. */
  readonly isInstant: boolean;
  /** Set where less might do, or nothing be needed: the next slower step is neither surely enough nor surely too slow. */
  readonly isUnsettled?: boolean;
  /** On a log: whether the least speed-up that is enough for it as it is given was enough for its slow version too. */
  readonly slowLog?: SlowLogCheck;
  /** The steps that were played, from the fastest to today's, with what each leaves to an instant server. */
  readonly scan: readonly { readonly factor: number; readonly schedule: string; readonly leaves: Interval }[];
}

interface Step {
  readonly factor: number;
  readonly spec: ScheduleSpec;
  readonly leaves: Interval;
}

const FACTORS = [1.25, 1.5, 2, 3, 4, 6, 8, 12, 16];
/** A fixed latency of more ticks than this is scanned by factors, and not tick by tick. */
const MOST_TICK_STEPS = 12;

function roundedUp(factor: number): number {
  return Math.ceil(100 * factor - 1e-9) / 100;
}

/** Largest first, and all above 1. A host's skips never end, so its steps stop short of no waiting. */
function factorsOf(
  { schedule }: Deployment,
  { facts: { tickMs }, described: { log } }: Circumstances,
): number[] {
  if (!kindOf(schedule).hasLatency) return [...FACTORS].reverse();
  const longestMs = log
    ? gapTicks(log.maxMs, tickMs) * tickMs
    : requestsOf(schedule as ScheduleSpec<RequestSettings>).latencyMs(0);
  const ticks = gapTicks(longestMs, tickMs);
  const whole = roundedUp(longestMs / tickMs);
  const factors =
    !log && ticks <= MOST_TICK_STEPS
      ? Array.from({ length: ticks }, (_, step) => roundedUp(longestMs / ((step + 1) * tickMs)))
      : [whole, ...[...FACTORS, 32, 64].filter((factor) => factor < whole).reverse()];
  // The slow version of a log stops waiting only when its stalls fit in a tick too.
  return [...(log ? [STALL_FACTOR * whole] : []), ...factors].filter((factor) => factor > 1);
}

/**
 * Tests today's deployment, and then the steps from the fastest down until one fails. The order is fixed, so that
 * trying many adds no false claim. `leftBy` plays a schedule, and gives what an instant server would still gain. Null
 * without a margin or any steps.
 */
export async function findLeastSpeedUp(
  session: Session,
  suite: Suite,
  now: Deployment,
  circumstances: Circumstances,
  leftBy: (schedule: ScheduleSpec) => Promise<Interval>,
): Promise<LeastSpeedUp | null> {
  const { margin } = suite[0].definition;
  if (margin === undefined || !kindOf(now.schedule).faster) return null;
  const today: Step = { factor: 1, spec: now.schedule, leaves: await leftBy(now.schedule) };
  const isOpen = ({ leaves }: Step): boolean => !((leaves.low ?? 0) > margin);
  const outcome = (
    played: readonly Step[],
    enough: Step | undefined,
    asGiven: Step | undefined,
  ): LeastSpeedUp => {
    const { log } = circumstances.described;
    const slower = played[enough ? played.indexOf(enough) + 1 : 0];
    return {
      factor: enough?.factor ?? null,
      schedule: enough?.spec.text ?? null,
      isInstant:
        enough !== undefined &&
        kindOf(enough.spec).commonGap?.(enough.spec, circumstances.facts.tickMs) === 1,
      isUnsettled: slower !== undefined && isOpen(slower),
      ...(log && asGiven && { slowLog: { requests: log.samples, holds: enough === asGiven } }),
      scan: played.map(({ factor, spec, leaves }) => ({ factor, schedule: spec.text, leaves })),
    };
  };
  if (isWithin(today.leaves, margin))
    return outcome([today], await firstHeldWhenSlow(session, suite, [today], leftBy), today);
  // Only a server that never waits is sure without more seeds, and nothing suggests that one is needed.
  const { estimate, high } = today.leaves;
  if (estimate !== null && (estimate < margin || high === null))
    return outcome([today], undefined, undefined);

  const played: Step[] = [];
  for (const factor of factorsOf(now, circumstances)) {
    const spec = spedUp(now.schedule, factor) as ScheduleSpec;
    const leaves = await leftBy(spec);
    played.push({ factor, spec, leaves });
    if (!isWithin(leaves, margin)) break;
  }
  const safe = played.filter(({ leaves }) => isWithin(leaves, margin)).reverse();
  return outcome([...played, today], await firstHeldWhenSlow(session, suite, safe, leftBy), safe[0]);
}
