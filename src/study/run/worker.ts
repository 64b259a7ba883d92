import type { Host } from "../../catalog/host.js";
import { watchJob } from "../../catalog/user/watch.js";
import { type Job, type JobReply, runJob } from "./job.js";

export interface Task {
  readonly job: Job;
  readonly host: Host;
  readonly memory: SharedArrayBuffer;
}

/** A fault of our own travels as a value, so that the pool can tell it from the thread's death. */
export type TaskReply = JobReply | { readonly fault: unknown };

// What a user's scene or policy prints must not land in the middle of --json.
process.stdout.write = process.stderr.write.bind(process.stderr);

export default function work({ job, host, memory }: Task): Promise<TaskReply> {
  watchJob(memory);
  return runJob(job, host).catch((fault) => ({ fault }));
}
