import { setFlagsFromString } from "node:v8";

/** From this many episodes on, memory counts for more than the few percent of time that saving it costs. */
export const MANY_EPISODES = 1_000_000;

/** By default V8 lets garbage grow to three times what is kept. This holds for the whole process, from here on. */
export function collectGarbageSooner(): void {
  setFlagsFromString("--heap-growing-percent=15");
}
