import { listSeeds, type SeedRange } from "../io/seeds.js";
import { type Operation, ROUNDING_MS } from "./belt.js";
import { intervalMs, lastTickMs } from "./line.js";
import { answerTimes } from "./run-line.js";
import { ServerQueue } from "./server-queue.js";

/** The longest fixed delay at which no part is late. */
export interface Tolerance {
  /** Rounded down to 0.1 ms. Null when parts are late even with no delay. */
  readonly delayMs: number | null;
  readonly limitedBy: "deadline" | "servers";
}

const STEPS_PER_MS = 10;

/**
 * The tolerance of a running belt. The slowest answer must land before the deadline, and the servers must keep up
 * for ever, not only for one episode. Jitter can also build passing queues, and those are found on the seeds' own
 * draws. Line stops only ever give an answer more time, so they are left out.
 */
export function findTolerance(
  { line, servers, parts }: Operation,
  jitterMs: number,
  roundTripMs: number,
  seeds: SeedRange,
): Tolerance {
  const [allowedMs, betweenMs] = [lastTickMs(line), intervalMs(line)];
  const stepsWithin = (limitMs: number): number =>
    Math.floor((limitMs - roundTripMs + ROUNDING_MS) * STEPS_PER_MS);
  const byDeadline = stepsWithin(allowedMs - jitterMs);
  let steps = byDeadline;

  if (servers !== undefined) {
    const keepsUp = (delaySteps: number, seed: number): boolean => {
      const nextLatencyMs = answerTimes(() => () => delaySteps / STEPS_PER_MS, jitterMs, roundTripMs)(seed);
      const queue = new ServerQueue(servers);
      for (let part = 0; part < parts; part++) {
        const latencyMs = nextLatencyMs();
        if (queue.enter(part * betweenMs, latencyMs) + latencyMs > allowedMs + ROUNDING_MS) return false;
      }
      return true;
    };
    steps = Math.min(steps, stepsWithin(servers * betweenMs));
    for (const seed of listSeeds(seeds)) {
      if (steps < 0 || keepsUp(steps, seed)) continue;
      // Bisection is sound here, since on the same draws a longer delay makes no answer earlier.
      let tooLong = steps;
      steps = -1;
      while (tooLong - steps > 1) {
        const middle = Math.floor((steps + tooLong) / 2);
        if (keepsUp(middle, seed)) steps = middle;
        else tooLong = middle;
      }
    }
  }
  return {
    delayMs: steps < 0 ? null : steps / STEPS_PER_MS,
    limitedBy: steps === byDeadline ? "deadline" : "servers",
  };
}
