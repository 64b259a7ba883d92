import { once } from "node:events";
import { hostname } from "node:os";
import { InputError } from "../../io/input-error.js";
import type { Reads } from "../../io/reads.js";
import { machineOf, type RunContext } from "../context.js";
import type { JobReply, JobRunner } from "../job.js";
import { createPool } from "../pool.js";
import { admit } from "./admission.js";
import { buildHash, connectRedis, QUEUE_NAME, type QueuedJob } from "./redis.js";

/** A dead worker's jobs go to another after about this long. The lock is renewed while the threads work. */
const LOCK_MS = 10_000;

interface RunPool {
  readonly runner: JobRunner;
  /** All files read so far. Every reply repeats them, since an earlier reply may have been lost. */
  reads: Reads;
  jobs: number;
  spoilt: boolean;
}

/** Threads keep the modules and weights that they have loaded, so each run gets threads of its own. */
function poolsByRun(open: () => JobRunner): {
  run(queued: QueuedJob): Promise<JobReply>;
  close(): Promise<unknown>;
} {
  const pools = new Map<string, RunPool>();
  return {
    async run({ job, probes, run: key }) {
      for (const [other, { runner, jobs, spoilt }] of pools) {
        if (jobs === 0 && (other !== key || spoilt) && pools.delete(other)) void runner.close();
      }
      const pool = pools.get(key) ?? {
        runner: open(),
        reads: { files: [], packages: [] },
        jobs: 0,
        spoilt: false,
      };
      pools.set(key, pool);
      pool.jobs++;
      let reply: JobReply | undefined;
      try {
        reply = await pool.runner.run(job, probes);
        const { files = [], packages = [] } = reply.reads ?? {};
        pool.reads = {
          files: pool.reads.files.concat(files),
          packages: pool.reads.packages.concat(packages),
        };
        return { ...reply, reads: pool.reads, worker: `the worker on ${hostname()}` };
      } finally {
        pool.jobs--;
        // A failure may have left a dead process or a failed load behind, which the next run must not meet.
        pool.spoilt ||= !reply || "refusal" in reply;
      }
    },
    close: () => Promise.all([...pools.values()].map(({ runner }) => runner.close())),
  };
}

/** Takes jobs from `context.queue` until the signal aborts. It runs only files in the working folder. */
export async function worker(context: RunContext & { readonly signal: AbortSignal }): Promise<void> {
  const { threads, machine, queue } = machineOf(context);
  if (queue === undefined) throw new InputError("A worker needs --queue, such as redis://127.0.0.1:6379.");
  const { bullmq, connection, address } = await connectRedis(queue, true);
  const build = buildHash();
  const pools = poolsByRun(() => createPool(threads, machine));

  const work = async ({ data }: { data: unknown }): Promise<JobReply> => {
    try {
      return await pools.run(admit(data, build));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const refusal = `The worker on ${hostname()} refused a job: ${error.message}`;
      context.onNotice?.(refusal);
      return { refusal, code: "queue-failed" };
    }
  };
  const settings = {
    concurrency: threads,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 4,
    maxStalledCount: 5,
  };
  const consumer = new bullmq.Worker(QUEUE_NAME, work, { connection, ...settings });
  consumer.on("error", (error) => context.onNotice?.(`Redis at ${address}: ${error.message}`));
  context.onNotice?.(`Taking jobs from ${address}.`);

  if (!context.signal.aborted) await once(context.signal, "abort");
  // Leaving Redis first, so that abandoned jobs go to another worker and are not reported as failed.
  await consumer.close(true);
  connection.disconnect();
  await pools.close();
}
