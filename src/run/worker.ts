import type { MessagePort } from "node:worker_threads";
import type { Machine } from "../loaders/machine.js";
import { watchJob } from "../loaders/script/watch.js";
import type { Job, JobReply, Probe } from "./job.js";
import { runProbed } from "./probe.js";

/** A worker starts no further job of a group after this long, since another thread may be idle. */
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

/** An internal error is returned as a value, so that the pool can tell it from a crashed thread. */
export type TaskReply = JobReply | { readonly fault: unknown };

// What a user's scene or policy prints must not land in the middle of --json.
process.stdout.write = process.stderr.write.bind(process.stderr);

/** Runs jobs until one fails or 100 ms pass. Returns true if all finished. */
export default async function work(task: Task): Promise<boolean> {
  const endsAt = performance.now() + GROUP_MS;
  for (const { job, probes } of task.jobs) {
    watchJob(task.memory);
    const reply: TaskReply = await runProbed(job, probes, task.machine).catch((fault) => ({ fault }));
    task.replies.postMessage(reply);
    if (!("output" in reply) || performance.now() > endsAt) return false;
  }
  return true;
}
