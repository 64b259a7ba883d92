import { setImmediate } from "node:timers/promises";
import { takeReads } from "../io/reads.js";
import type { Machine } from "../loaders/machine.js";
import { watchJob } from "../loaders/script/watch.js";
import { type Job, type JobReply, type Probe, runJob } from "./job.js";
import { checkProbes } from "./probe.js";

export interface Task {
  readonly job: Job;
  readonly probes: readonly Probe[];
  readonly machine: Machine;
  readonly memory: SharedArrayBuffer;
}

/** A fault of our own travels as a value, so that the pool can tell it from the thread's death. */
export type TaskReply = JobReply | { readonly fault: unknown };

// What a user's scene or policy prints must not land in the middle of --json.
process.stdout.write = process.stderr.write.bind(process.stderr);

export default async function work({ job, probes, machine, memory }: Task): Promise<TaskReply> {
  watchJob(memory);
  try {
    const reply =
      (await checkProbes(probes, (probe) => runJob(probe, machine))) ?? (await runJob(job, machine));
    // The module loader tells of imports by messages, which may still be waiting.
    await setImmediate();
    await setImmediate();
    return { ...reply, reads: takeReads() };
  } catch (fault) {
    return { fault };
  }
}
