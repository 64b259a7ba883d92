import { setImmediate } from "node:timers/promises";
import { runInNewContext } from "node:vm";

/** Lets signals that came during synchronous work reach their listeners, which takes up to two turns of the loop. */
export async function flushSignals(signal: AbortSignal | undefined): Promise<void> {
  await setImmediate();
  await setImmediate();
  signal?.throwIfAborted();
}

/**
 * Does long synchronous work. A program that listens for Ctrl-C would not hear of it until that work had ended, so
 * where one does, Ctrl-C breaks the work off and then goes to the listeners.
 */
export async function interruptible<Value>(work: () => Value, signal?: AbortSignal): Promise<Value> {
  if (!signal || process.listenerCount("SIGINT") === 0) return work();
  await flushSignals(signal);
  try {
    return runInNewContext("work()", { work }, { breakOnSigint: true, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw error;
    process.emit("SIGINT", "SIGINT");
    throw signal.reason ?? new DOMException("Interrupted by Ctrl-C.", "AbortError");
  }
}
