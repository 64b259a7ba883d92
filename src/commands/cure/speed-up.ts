// The least speed-up that brings a policy within the margin of its score with no waiting.

import { gapTicks } from "../../emulator/gaps.js";
import type { TrialRunner } from "../../experiment/runner.js";
import { type CostOf, scan, slowestSafeOnSlowLog } from "../../experiment/scan.js";
import { type RequestSettings, requestsOf } from "../../schedules/requests.js";
import { kindOf, spedUp } from "../../schedules/schedules.js";
import { STALL_FACTOR } from "../../schedules/slow-log.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { type Interval, isWithin } from "../../stats/interval.js";
import type { SlowLogCheck } from "../../stats/split-types.js";
import type { Circumstances } from "./changes.js";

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

const FACTORS = [1.25, 1.5, 2, 3, 4, 6, 8, 12, 16];
/** A fixed latency of more ticks than this is scanned by factors, and not tick by tick. */
const MOST_TICK_STEPS = 12;

function roundedUp(factor: number): number {
  return Math.ceil(100 * factor - 1e-9) / 100;
}

/** Largest first, and all above 1. A host's skips never end, so its steps stop short of no waiting. */
function factorsOf(
  schedule: ScheduleSpec,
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

/** Tests today's schedule, and then the steps from the fastest down until one fails. Null without a margin or any steps. */
export async function findLeastSpeedUp(
  runner: TrialRunner,
  schedule: ScheduleSpec,
  circumstances: Circumstances,
  costOf: CostOf,
): Promise<LeastSpeedUp | null> {
  const { margin } = runner.suite[0].definition;
  if (margin === undefined || !kindOf(schedule).faster) return null;
  const today = { factor: 1, spec: schedule, cost: await costOf(schedule) };
  const { estimate, high } = today.cost;
  const isSafe = isWithin(today.cost, margin);
  // Only a server that never waits is sure without more seeds, and nothing suggests that one is needed.
  const isScanned = !isSafe && !(estimate !== null && (estimate < margin || high === null));
  const steps = (isScanned ? factorsOf(schedule, circumstances) : []).map((factor) => ({
    factor,
    spec: spedUp(schedule, factor) as ScheduleSpec,
  }));
  const faster = await scan(steps, costOf, margin, (cost) => !isWithin(cost, margin));
  const [played, safe] = [[...faster.played, today], isSafe ? [today] : faster.safe];
  const enough = await slowestSafeOnSlowLog(runner, safe, costOf);
  const { log } = circumstances.described;
  const slower = played[enough ? played.indexOf(enough) + 1 : 0];
  return {
    factor: enough?.factor ?? null,
    schedule: enough?.spec.text ?? null,
    isInstant:
      enough !== undefined && kindOf(enough.spec).commonGap?.(enough.spec, circumstances.facts.tickMs) === 1,
    isUnsettled: slower !== undefined && !((slower.cost.low ?? 0) > margin),
    ...(log && safe.length > 0 && { slowLog: { requests: log.samples, holds: enough === safe.at(-1) } }),
    scan: played.map(({ factor, spec, cost }) => ({ factor, schedule: spec.text, leaves: cost })),
  };
}
