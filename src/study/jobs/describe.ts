import { describeSchedule, type ScheduleDescription } from "../../catalog/schedule-description.js";
import type { Clock } from "../../catalog/schedules.js";
import type { JobKind } from "../run/job.js";

/** What a schedule amounts to on a clock, for a report. */
export type DescribeJob = JobKind<
  "describe",
  { readonly schedule: string; readonly clock: Clock },
  ScheduleDescription
>;

export function run({ schedule, clock }: DescribeJob["input"]): DescribeJob["output"] {
  return describeSchedule(schedule, clock);
}
