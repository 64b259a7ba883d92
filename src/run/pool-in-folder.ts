// Threads share their process's working folder, and users' code opens paths relative to it. So a run whose folder is
// another gets a process for its threads, and two such runs can go on at once.
import { fork } from "node:child_process";
import { once } from "node:events";
import type { Machine } from "../loaders/machine.js";
import type { Job, JobRunner, Probe } from "./job.js";
import { MOST_IN_GROUP } from "./job-groups.js";
import type { TaskReply } from "./worker.js";

export interface PoolRequest {
  readonly id: number;
  readonly job: Job;
  readonly probes: readonly Probe[];
}

export interface PoolReply {
  readonly id: number;
  readonly reply: TaskReply;
}

export function createPoolInFolder(threads: number, machine: Machine, folder: string): JobRunner {
  const child = fork(new URL("./pool-process.js", import.meta.url), [JSON.stringify({ threads, machine })], {
    cwd: folder,
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", 2, 2, "ipc"],
  });
  const waiting = new Map<number, (reply: TaskReply) => void>();
  child.on("message", ({ id, reply }: PoolReply) => waiting.get(id)?.(reply));
  let death: TaskReply | undefined;
  const ended = once(child, "exit")
    .then(([code, signal]) => signal ?? `exit code ${code}`, String)
    .then((cause) => {
      death = { refusal: `The process of the workers ended with ${cause}.` };
      for (const answer of waiting.values()) answer(death);
    });
  let nextId = 0;

  return {
    capacity: threads * MOST_IN_GROUP,
    async run(job, probes) {
      const id = nextId++;
      const reply =
        death ??
        (await new Promise<TaskReply>((answer) => {
          waiting.set(id, answer);
          // A failed send means that the process has ended, which answers every job.
          child.send({ id, job, probes } satisfies PoolRequest, () => {});
        }));
      waiting.delete(id);
      if ("fault" in reply) throw reply.fault;
      return reply;
    },
    close() {
      if (child.connected) child.disconnect();
      return ended;
    },
  };
}
