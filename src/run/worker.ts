import { setImmediate } from "node:timers/promises";
import type { MessagePort } from "node:worker_threads";
import { takeReads } from "../io/reads.js";
import type { Machine } from "../loaders/machine.js";
import { watchJob } from "../loaders/script/watch.js";
import { type Job, type JobReply, type Probe, runJob } from "./job.js";
import { checkProbes } from "./probe.js";

/** No further job of a group is begun after this long, since another thread may have none. */
const GROUP_MS = 100;

export interface ProbedJob {
  readonly job: Job;
  readonly probes: readonly Probe[];
}

export interface Task {
  readonly jobs: readonly ProbedJob[];
  readonly machine: Machine;
  readonly memory: SharedArrayBuffer;
  /** Takes each job's reply as it ends, so that it is saved whatever becomes of the next. */
  readonly replies: MessagePort;
}

/** A fault of our own travels as a value, so that the pool can tell it from the thread's death. */
export type TaskReply = JobReply | { readonly fault: unknown };

// What a user's scene or policy prints must not land in the middle of --json.
process.stdout.write = process.stderr.write.bind(process.stderr);

async function doJob({ job, probes }: ProbedJob, { machine, memory }: Task): Promise<TaskReply> {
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

/** Does the first of the jobs, and gives whether it did them all with time to spare. */
export default async function work(task: Task): Promise<boolean> {
  const endsAt = performance.now() + GROUP_MS;
  for (const job of task.jobs) {
    const reply = await doJob(job, task);
    task.replies.postMessage(reply);
    if (!("output" in reply) || performance.now() > endsAt) return false;
  }
  return true;
}
