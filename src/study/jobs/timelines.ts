import { type Clock, timelineOf } from "../../catalog/schedules.js";
import type { JobKind } from "../run/job.js";

/** Gives each schedule a name that it shares with those that have the same timeline on every seed. */
export type TimelinesJob = JobKind<
  "timelines",
  { readonly schedules: readonly string[]; readonly clock: Clock },
  string[]
>;

export function run({ schedules, clock }: TimelinesJob["input"]): TimelinesJob["output"] {
  return schedules.map((schedule) => timelineOf(schedule, clock));
}
