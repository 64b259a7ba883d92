import { type Arm, formatPolicy } from "../loaders/arms.js";
import type { PolicySpec } from "../loaders/policies.js";
import { distinctSchedules, PAUSED_SCHEDULE } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import type { Side } from "../stats/rows.js";
import { PAUSED } from "../stats/rows.js";
import type { Setup } from "./loaded-arm.js";

/** One policy on one schedule, with its rules and its label. A trial is played on every seed. */
export interface Trial {
  readonly arm: string;
  readonly policy: PolicySpec;
  readonly schedule: ScheduleSpec;
  /** The rules that differ from the experiment's. */
  readonly rules?: Partial<Setup["rules"]>;
  // The remaining fields are copied into the trial's rows.
  readonly variant?: string;
  readonly model?: string;
  readonly sameAs?: string;
}

/** A trial for each of the arm's policies on each schedule. */
export function trialsOf({ label, policies }: Arm, schedules: readonly ScheduleSpec[]): Trial[] {
  return policies.flatMap((policy) =>
    distinctSchedules(schedules).map((schedule) => ({
      arm: label,
      policy,
      schedule,
      ...(policies.length > 1 && { model: formatPolicy(policy) }),
    })),
  );
}

/** The same trials, with these parts replaced. */
export function varied(trials: readonly Trial[], parts: Partial<Trial>): Trial[] {
  return trials.map((trial) => ({ ...trial, ...parts, rules: { ...trial.rules, ...parts.rules } }));
}

export function sideOf({ arm, schedule, variant }: Trial): Side {
  return { arm, schedule: variant ?? schedule.text };
}

export function unforecast(trials: readonly Trial[]): Trial[] {
  return trials.map(({ policy: { forecast, ahead, rollout, ...policy }, ...trial }) => ({
    ...trial,
    policy,
  }));
}

/** The same trials as a paused evaluation plays them: without latency, lag, observation delay or forecaster. */
export function pausedOf(trials: readonly Trial[]): Trial[] {
  return varied(unforecast(trials), {
    variant: PAUSED,
    schedule: PAUSED_SCHEDULE,
    rules: { observationDelay: 0 },
  });
}
