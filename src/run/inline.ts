import { forgetMemoized } from "../io/memo.js";
import type { Machine } from "../loaders/machine.js";
import type { JobRunner } from "./job.js";
import { runProbed } from "./probe.js";

/** Runs jobs on this thread, one after another. It cannot stop a script that hangs, so it is for code in Python. */
export function createInlineRunner(machine: Machine): JobRunner {
  let last: Promise<unknown> = Promise.resolve();
  let isClosed = false;
  return {
    capacity: 1,
    run(job, probes) {
      const reply = last.then(() => {
        if (isClosed) throw new Error("The workers have been stopped.");
        return runProbed(job, probes, machine);
      });
      last = reply.catch(() => {});
      return reply;
    },
    async close() {
      isClosed = true;
      // Frees what the jobs have loaded, as ending a worker thread would.
      forgetMemoized();
    },
  };
}
