import { setFlagsFromString } from "node:v8";

/** From this many episodes on, saving memory is worth a few percent of time. */
export const MANY_EPISODES = 1_000_000;

/** Limits V8's heap growth for the rest of the process. By default garbage may grow to three times the live data. */
export function collectGarbageSooner(): void {
  setFlagsFromString("--heap-growing-percent=15");
}
