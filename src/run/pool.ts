import { Piscina } from "piscina";
import { loadingTimeoutMs, type Machine } from "../loaders/machine.js";
import { userError } from "../loaders/script/error.js";
import { LOADING, Watch } from "../loaders/script/watch.js";
import type { Job, JobReply, JobRunner, Probe } from "./job.js";
import type { Task, TaskReply } from "./worker.js";

const CHECK_MS = 100;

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
export function createPool(threads: number, machine: Machine): JobRunner {
  const pool = new Piscina<Task, TaskReply>({
    filename: new URL("./worker.js", import.meta.url).href,
    // With a minimum of 0, a worker that fails to load would hang the pool.
    minThreads: threads,
    maxThreads: threads,
    // A worker that waits on atomics cannot serve its sockets, child processes or console.
    atomics: "disabled",
    // Flags of the calling program, such as --input-type, need not be valid in a worker.
    execArgv: [],
  });
  let closed = false;
  let idleDeath: string | undefined;
  pool.on("error", (error) => {
    idleDeath = describeDeath(error);
  });

  async function run(job: Job, probes: readonly Probe[]): Promise<JobReply> {
    if (idleDeath) return { refusal: `Between two jobs, ${idleDeath}` };
    const watch = new Watch();
    const hang = new AbortController();
    const timer = guard(watch, machine, (message) => hang.abort(message));
    const reply = await pool
      .run({ job, probes, machine, memory: watch.memory }, { signal: hang.signal })
      .catch((error): TaskReply => {
        if (closed || error?.name === "DataCloneError") return { fault: error };
        const cause = hang.signal.aborted ? hang.signal.reason : describeDeath(error);
        return { refusal: `${watch.place || `A job (${job.kind})`}: ${cause}` };
      });
    clearInterval(timer);
    if ("fault" in reply) throw reply.fault;
    return reply;
  }

  return {
    capacity: threads,
    run,
    close() {
      closed = true;
      return pool.destroy();
    },
  };
}
