import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { Piscina } from "piscina";
import { loadingTimeoutMs, type Machine } from "../loaders/machine.js";
import { userError } from "../loaders/script/error.js";
import { LOADING, Watch } from "../loaders/script/watch.js";
import type { JobRunner } from "./job.js";
import { type GroupEnd, inGroups, MOST_IN_GROUP } from "./job-groups.js";
import type { ProbedJob, Task, TaskReply } from "./worker.js";

const CHECK_MS = 100;

interface OpenJob {
  readonly probed: ProbedJob;
  answer(reply: TaskReply): void;
}

/** Calls `onHang` when one call of users' code has been open for longer than the time-out. */
function guard(watch: Watch, machine: Machine, onHang: (message: string) => void): NodeJS.Timeout {
  let calls = 0;
  // Checks are counted, not timed, so that a suspended or sleeping machine is no hang.
  let openMs = 0;
  return setInterval(() => {
    openMs = watch.callee !== 0 && watch.calls === calls ? openMs + CHECK_MS : 0;
    calls = watch.calls;
    const limitMs = watch.callee === LOADING ? loadingTimeoutMs(machine) : machine.timeoutMs;
    if (openMs < limitMs) return;
    onHang(
      `${watch.calleeName} gave no answer within ${limitMs / 1000} s. If it is only slow, raise --timeout.`,
    );
  }, CHECK_MS);
}

function describeDeath(error: unknown): string {
  const [, code] = /^Error: worker exited with code: (\d+)$/.exec(String(error)) ?? [];
  if (code !== undefined)
    return `a worker thread ended with exit code ${code}. A scene or policy must not call process.exit.`;
  return `a worker thread crashed. ${userError(error).message}`;
}

/** Runs jobs on this machine's worker threads. A job whose thread hangs or dies is refused, with its place. */
export function createPool(threads: number, given: Machine): JobRunner {
  const machine = { ...given, sharesCores: threads > 1 };
  const pool = new Piscina<Task, boolean>({
    filename: new URL("./worker.js", import.meta.url).href,
    // With a minimum of 0, a worker that fails to load would hang the pool.
    minThreads: threads,
    maxThreads: threads,
    // A worker that waits on atomics cannot serve its sockets, child processes or console.
    atomics: "disabled",
    // Flags of the calling program, such as --input-type, need not be valid in a worker.
    execArgv: [],
    // Half of V8's default young generation, which is as fast and saves memory.
    resourceLimits: { maxYoungGenerationSizeMb: 24 },
  });
  let closed = false;
  let idleDeath: string | undefined;
  pool.on("error", (error) => {
    idleDeath = describeDeath(error);
  });

  async function sendGroup(group: readonly OpenJob[]): Promise<GroupEnd> {
    let done = 0;
    const answer = (reply: TaskReply): void => group[done++]?.answer(reply);
    if (closed || idleDeath) {
      answer(
        closed
          ? { fault: new Error("The workers have been stopped.") }
          : { refusal: `Between two jobs, ${idleDeath}` },
      );
      return { done, hadTimeLeft: false };
    }
    const [watch, hang, { port1: replies, port2 }] = [
      new Watch(),
      new AbortController(),
      new MessageChannel(),
    ];
    replies.on("message", answer);
    const timer = guard(watch, machine, (message) => hang.abort(message));
    const task = { jobs: group.map(({ probed }) => probed), machine, memory: watch.memory, replies: port2 };
    const end = await pool
      .run(task, { signal: hang.signal, transferList: [port2] })
      .catch((error): TaskReply => {
        if (closed || error?.name === "DataCloneError") return { fault: error };
        const cause = hang.signal.aborted ? hang.signal.reason : describeDeath(error);
        return {
          refusal: `${watch.place || `A job (${task.jobs[0].job.kind})`}: ${cause}`,
          code: "user-code-failed",
        };
      });
    clearInterval(timer);
    // The task's result arrives on another channel, and may overtake the last replies.
    for (let late = receiveMessageOnPort(replies); late; late = receiveMessageOnPort(replies))
      answer(late.message);
    replies.close();
    if (typeof end !== "boolean") answer(end);
    return { done, hadTimeLeft: end === true };
  }
  const send = inGroups(threads, sendGroup);

  return {
    capacity: threads * MOST_IN_GROUP,
    async run(job, probes) {
      const reply = await new Promise<TaskReply>((answer) => send({ probed: { job, probes }, answer }));
      if ("fault" in reply) throw reply.fault;
      return reply;
    },
    close() {
      closed = true;
      return pool.destroy();
    },
  };
}
