import { randomUUID } from "node:crypto";
import { messageOf } from "../../io/input-error.js";
import { isName } from "../../loaders/bundled.js";
import type { JobReply, JobRunner } from "../job.js";
import type { Plan } from "../result.js";
import { buildHash, connectRedis, QUEUE_NAME, type QueuedJob } from "./redis.js";

/** Enough to keep a large cluster busy, and few enough that a killed run leaves little on the queue. */
const CAPACITY = 256;
/** How often the run looks whether Redis still has its jobs. */
const JOB_CHECK_MS = 2000;
const MAX_SENDINGS = 4;

/** A job that has had no answer yet. */
interface Sent {
  readonly data: QueuedJob;
  readonly resolve: (reply: JobReply) => void;
  sendings: number;
  /** True if Redis lacked the job at the last check. One miss is normal for a job whose answer is on the way. */
  wasMissing: boolean;
}

/** Sends a plan's jobs through Redis to whichever workers are there. */
export async function createQueueRunner(
  url: string,
  plan: Plan,
  notify?: (notice: string) => void,
): Promise<JobRunner> {
  const { bullmq, connection, address } = await connectRedis(url, false);
  const queue = new bullmq.Queue<QueuedJob>(QUEUE_NAME, { connection });
  // From the start of the stream, or a job that ends before the first read would never be heard of.
  const events = new bullmq.QueueEvents(QUEUE_NAME, { connection, lastEventId: "0" });
  const waiting = new Map<string, Sent>();
  const answer = (jobId: string, reply: JobReply): void => {
    waiting.get(jobId)?.resolve(reply);
    waiting.delete(jobId);
  };
  let ended: JobReply | undefined;
  const end = (refusal: string): void => {
    ended ??= { refusal, code: "queue-failed" };
    for (const jobId of waiting.keys()) answer(jobId, ended);
  };
  const lose = (cause: unknown): void =>
    end(
      `Lost Redis at ${address}: ${messageOf(cause)} With --out, the same command continues from the finished episodes.`,
    );

  events.on("completed", ({ jobId, returnvalue }) => answer(jobId, returnvalue as unknown as JobReply));
  events.on("failed", ({ jobId, failedReason }) =>
    answer(jobId, { refusal: `A worker failed: ${failedReason}`, code: "queue-failed" }),
  );
  events.on("error", lose);
  queue.on("error", lose);
  connection.on("end", () => lose("Connection is closed."));
  if ((await queue.getWorkersCount().catch(lose)) === 0)
    notify?.(`Waiting for a worker: tickgap worker --queue ${address}`);

  // Bundled models are covered by the build's hash.
  const files = Object.fromEntries(Object.entries(plan.files).filter(([name]) => !isName(name)));
  const build = buildHash();
  const run = randomUUID();
  const send = (jobId: string, sent: Sent): void => {
    Object.assign(sent, { sendings: sent.sendings + 1, wasMissing: false });
    queue
      .add(sent.data.job.kind, sent.data, { jobId, removeOnComplete: true, removeOnFail: true })
      .catch(lose);
  };
  // Redis sends no event when a flush or an eviction removes jobs.
  const callRoll = async (): Promise<void> => {
    const jobs = [...waiting];
    const present = await Promise.all(jobs.map(([jobId]) => connection.exists(queue.toKey(jobId))));
    const lost = jobs.filter(
      ([jobId, sent], index) => !present[index] && sent.wasMissing && waiting.has(jobId),
    );
    for (const [index, [, sent]] of jobs.entries()) sent.wasMissing = !present[index];
    if (lost.some(([, { sendings }]) => sendings === MAX_SENDINGS))
      return lose("It keeps losing the run's jobs.");
    if (lost.length > 0)
      notify?.(`Redis at ${address} has lost ${lost.length} of the run's jobs, so they are sent again.`);
    for (const [jobId, sent] of lost) send(jobId, sent);
  };
  const rollCalls = setInterval(() => callRoll().catch(lose), JOB_CHECK_MS);

  let closing: Promise<void> | undefined;
  const shutDown = async (): Promise<void> => {
    clearInterval(rollCalls);
    const unfinished = [...waiting.keys()];
    end("The run was stopped.");
    await Promise.allSettled(unfinished.map((jobId) => queue.remove(jobId)));
    await Promise.allSettled([events.close(), queue.close()]);
    connection.disconnect();
  };

  return {
    capacity: CAPACITY,
    run: (job, probes) =>
      new Promise((resolve) => {
        if (ended) return resolve(ended);
        const jobId = randomUUID();
        const sent = { data: { job, probes, run, files, build }, resolve, sendings: 0, wasMissing: false };
        waiting.set(jobId, sent);
        send(jobId, sent);
      }),
    close() {
      closing ??= shutDown();
      return closing;
    },
  };
}
