import { Piscina } from "piscina";
import type { Host } from "../catalog/host.js";
import type { Runner } from "./job.js";

/** Runs jobs on this machine's worker threads. */
export function createPool(threads: number, host: Host): Runner {
  const pool = new Piscina({
    filename: new URL("./worker.js", import.meta.url).href,
    // With a minimum of 0, a worker that fails to load would hang the pool.
    minThreads: threads,
    maxThreads: threads,
    // A worker that waits on atomics cannot serve its sockets, child processes or console.
    atomics: "disabled",
    // Flags of the calling program, such as --input-type, need not be valid in a worker.
    execArgv: [],
  });
  return { capacity: threads, run: (job) => pool.run({ job, host }), close: () => pool.destroy() };
}
