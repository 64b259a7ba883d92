import type { JobKind } from "../run/job.js";
import { closeEngine } from "./live.js";

/** Ends a lane's engine. The input only keeps the job from being taken for one that is done. */
export type LiveEndJob = JobKind<"live-end", string, null>;

export async function run(): Promise<null> {
  await closeEngine();
  return null;
}
