import { createRandom } from "../../src/engine/random.js";

export const ACCURACY = { count: "hits", per: "shots", better: "higher", margin: 2 } as const;
export const SCORE = { count: "score", better: "higher", margin: 2 } as const;

/** One row for each entry of `counts`, with seeds from 0 and each seed its own game. */
export function rowsOf(arm, schedule, counts, extra = {}) {
  return counts.map((each, seed) => ({
    arm,
    schedule,
    seed,
    game: seed,
    ticks: 100,
    decisions: 90,
    counts: typeof each === "number" ? { score: each } : each,
    ...extra,
  }));
}

/** Standard normal draws (Box–Muller). */
export function normals(seed) {
  const random = createRandom(seed, "test");
  return () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
