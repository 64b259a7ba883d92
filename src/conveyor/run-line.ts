import { inspect } from "node:util";
import type { LatencySource } from "../emulator/gaps.js";
import type { EpisodeOutcome } from "../emulator/play-episode.js";
import type { Policy } from "../engine/policy.js";
import { createRandom } from "../engine/random.js";
import { InputError } from "../io/input-error.js";
import { Belt, type Operation } from "./belt.js";
import { DISPOSALS } from "./disposal.js";
import { type Inspection, inspectionStream } from "./perception.js";
import { isDisposal } from "./tally.js";

/** The round trip, plus a delay that is uniform within ±`jitterMs` and never negative. All delays share the draws. */
export function answerTimes(delays: LatencySource, jitterMs: number, roundTripMs: number): LatencySource {
  return (seed) => {
    const nextDelayMs = delays(seed);
    if (jitterMs === 0) return () => roundTripMs + nextDelayMs();
    const random = createRandom(seed, "conveyor jitter");
    return () => roundTripMs + Math.max(0, nextDelayMs() + (2 * random() - 1) * jitterMs);
  };
}

/**
 * Plays one seed under each source of latencies. What the camera sees does not depend on timing, so the policy is
 * asked once for each part, and that answer meets every latency.
 */
export async function runLine(
  operation: Operation,
  policy: Policy<Inspection>,
  latencies: readonly LatencySource[],
  seed: number,
): Promise<EpisodeOutcome[]> {
  const nextInspection = inspectionStream(operation.line, seed);
  const player = policy.start(seed);
  const belts = latencies.map((source) => new Belt(operation, source(seed)));
  for (let part = 0; part < operation.parts; part++) {
    const inspection = nextInspection();
    const reply = player.decide(inspection, part);
    const answer = reply instanceof Promise ? await reply : reply;
    if (!isDisposal(answer)) {
      const names = DISPOSALS.map(({ name }) => name).join(", ");
      throw new InputError(`the answer for part ${part} is ${inspect(answer)}, but must be one of ${names}.`);
    }
    for (const belt of belts) belt.carry(inspection.truth, answer);
  }
  return belts.map((belt) => {
    const counts = belt.counts();
    // Each part is one chance to decide, so a row's skipped share is its late share.
    return { ticks: counts.parts, decisions: counts.parts - counts.late, counts };
  });
}
