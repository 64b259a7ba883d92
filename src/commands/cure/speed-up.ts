// The least speed-up that brings a policy within the margin of its score with no waiting.

import { gapTicks } from "../../emulator/gaps.js";
import { type RequestSettings, requestsOf } from "../../schedules/requests.js";
import { kindOf, spedUp } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import type { Interval } from "../../stats/interval.js";
import type { Circumstances, Deployment } from "./changes.js";

export interface LeastSpeedUp {
  /** This much, and each step above it, is surely enough. It is 1 where nothing is needed, and null where no step was. */
  readonly factor: number | null;
  /** The schedule at that factor. */
  readonly schedule: string | null;
  /** Whether every answer then comes within a tick. */
  readonly isInstant: boolean;
  /** From the fastest step down to the first that is not surely enough, with what each leaves to an instant server. */
  readonly scan: readonly { readonly factor: number; readonly schedule: string; readonly leaves: Interval }[];
}

const FACTORS = [1.25, 1.5, 2, 3, 4, 6, 8, 12, 16];
/** A fixed latency of more ticks than this is scanned by factors, and not tick by tick. */
const MOST_TICK_STEPS = 12;

function roundedUp(factor: number): number {
  return Math.ceil(100 * factor - 1e-9) / 100;
}

/** Largest first. A host's skips never end, so its steps stop short of no waiting. */
function factorsOf({ schedule }: Deployment, { facts: { tickMs }, described }: Circumstances): number[] {
  if (!kindOf(schedule).hasLatency) return [1, ...FACTORS].reverse();
  const longestMs = described.log
    ? described.gaps[described.gaps.length - 1].ticks * tickMs
    : requestsOf(schedule as ScheduleSpec<RequestSettings>).latencyMs(0);
  const ticks = gapTicks(longestMs, tickMs);
  const whole = roundedUp(longestMs / tickMs);
  const factors =
    !described.log && ticks <= MOST_TICK_STEPS
      ? Array.from({ length: ticks }, (_, step) => roundedUp(longestMs / ((step + 1) * tickMs)))
      : [whole, ...[...FACTORS, 32, 64].filter((factor) => factor < whole).reverse()];
  return [...factors.filter((factor) => factor > 1), 1];
}

/**
 * Tests the steps in a fixed order and stops at the first that fails, so that trying many adds no false claim.
 * `leftBy` plays a schedule, and gives what an instant server would still gain. Null without a margin or any steps.
 */
export async function findLeastSpeedUp(
  now: Deployment,
  circumstances: Circumstances,
  margin: number | undefined,
  leftBy: (schedule: ScheduleSpec) => Promise<Interval>,
): Promise<LeastSpeedUp | null> {
  if (margin === undefined || !kindOf(now.schedule).faster) return null;
  const scan: LeastSpeedUp["scan"][number][] = [];
  let enough: { factor: number; spec: ScheduleSpec } | undefined;
  for (const factor of factorsOf(now, circumstances)) {
    const spec = factor === 1 ? now.schedule : (spedUp(now.schedule, factor) as ScheduleSpec);
    const leaves = await leftBy(spec);
    scan.push({ factor, schedule: spec.text, leaves });
    if (leaves.high === null || leaves.high >= margin) break;
    enough = { factor, spec };
  }
  const isInstant =
    enough !== undefined && kindOf(enough.spec).commonGap?.(enough.spec, circumstances.facts.tickMs) === 1;
  return { factor: enough?.factor ?? null, schedule: enough?.spec.text ?? null, isInstant, scan };
}
