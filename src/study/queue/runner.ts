import { randomUUID } from "node:crypto";
import { isName } from "../../catalog/specs.js";
import { messageOf } from "../../io/input-error.js";
import type { JobReply, Runner } from "../run/job.js";
import type { Plan } from "../run/plan.js";
import { buildHash, connectRedis, QUEUE_NAME, type QueuedJob } from "./redis.js";

/** Enough to keep a large cluster busy, and few enough that a killed run leaves little on the queue. */
const CAPACITY = 256;

/** Sends a plan's jobs through Redis to whichever workers are there. */
export async function createQueueRunner(
  url: string,
  plan: Plan,
  notify?: (notice: string) => void,
): Promise<Runner> {
  const { bullmq, connection, address } = await connectRedis(url, false);
  const queue = new bullmq.Queue<QueuedJob>(QUEUE_NAME, { connection });
  // From the start of the stream, or a job that ends before the first read would never be heard of.
  const events = new bullmq.QueueEvents(QUEUE_NAME, { connection, lastEventId: "0" });
  const waiting = new Map<string, (reply: JobReply) => void>();
  const answer = (jobId: string, reply: JobReply): void => {
    waiting.get(jobId)?.(reply);
    waiting.delete(jobId);
  };
  let ended: JobReply | undefined;
  const end = (refusal: string): void => {
    ended ??= { refusal };
    for (const jobId of waiting.keys()) answer(jobId, ended);
  };
  const lose = (cause: unknown): void =>
    end(
      `Lost Redis at ${address}: ${messageOf(cause)} With --out, the same command continues from the finished episodes.`,
    );

  events.on("completed", ({ jobId, returnvalue }) => answer(jobId, returnvalue as unknown as JobReply));
  events.on("failed", ({ jobId, failedReason }) =>
    answer(jobId, { refusal: `A worker failed: ${failedReason}` }),
  );
  events.on("error", lose);
  queue.on("error", lose);
  connection.on("end", () => lose("Connection is closed."));
  if ((await queue.getWorkersCount().catch(lose)) === 0)
    notify?.(`Waiting for a worker: tickgap worker --queue ${address}`);

  // Bundled models are covered by the build's hash.
  const files = Object.fromEntries(Object.entries(plan.files).filter(([name]) => !isName(name)));
  const build = buildHash();
  let closing: Promise<void> | undefined;
  const shutDown = async (): Promise<void> => {
    const unfinished = [...waiting.keys()];
    end("The run was stopped.");
    await Promise.allSettled(unfinished.map((jobId) => queue.remove(jobId)));
    await Promise.allSettled([events.close(), queue.close()]);
    connection.disconnect();
  };

  return {
    capacity: CAPACITY,
    run: (job) =>
      new Promise((resolve) => {
        if (ended) return resolve(ended);
        const jobId = randomUUID();
        waiting.set(jobId, resolve);
        queue
          .add(job.kind, { job, files, build }, { jobId, removeOnComplete: true, removeOnFail: true })
          .catch(lose);
      }),
    close() {
      closing ??= shutDown();
      return closing;
    },
  };
}
