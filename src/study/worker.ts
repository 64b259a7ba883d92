import type { Host } from "../catalog/host.js";
import { type Job, type JobReply, runJob } from "./job.js";

// What a user's scene or policy prints must not land in the middle of --json.
process.stdout.write = process.stderr.write.bind(process.stderr);

export default function work({ job, host }: { job: Job; host: Host }): Promise<JobReply> {
  return runJob(job, host);
}
