import { findTolerance, type Tolerance } from "../../conveyor/tolerance.js";
import type { JobKind } from "../run/job.js";

/** Finds the longest delay that a conveyor line tolerates. */
export type ToleranceJob = JobKind<"tolerance", Parameters<typeof findTolerance>, Tolerance>;

export function run(input: ToleranceJob["input"]): ToleranceJob["output"] {
  return findTolerance(...input);
}
