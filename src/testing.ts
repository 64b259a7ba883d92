// The entry point `tickgap/testing`: fast-check generators for `checkWorld`. It needs `npm install fast-check`.
import fc, { type Arbitrary } from "fast-check";
import type { Chance, MarkovHost } from "./emulator/markov-host.js";
import { sum } from "./stats/moments.js";
import type { Onset } from "./theory/process.js";
import type { World } from "./theory/world.js";

function listOf<Item>(item: Arbitrary<Item>, length: number): Arbitrary<Item[]> {
  return fc.array(item, { minLength: length, maxLength: length });
}

function distribution(size: number): Arbitrary<Chance[]> {
  return listOf(fc.nat(4), size).map((drawn) => {
    const weights = drawn.some(Boolean) ? drawn : drawn.map(() => 1);
    const total = sum(weights);
    return weights.flatMap((weight, state) => (weight > 0 ? { state, probability: weight / total } : []));
  });
}

function names(prefix: string, length: number): Arbitrary<string[]> {
  return fc.constant(Array.from({ length }, (_, index) => `${prefix}${index}`));
}

/**
 * A world of up to five states and three actions, with rewards from 0 to 1 and the policies `teacher` and `student`.
 * In some, the last state ends the episode.
 */
export function anyWorld(longestHorizon = 8): Arbitrary<World> {
  const sizes = fc.tuple(fc.integer({ min: 2, max: 4 }), fc.integer({ min: 2, max: 3 }), fc.nat(1));
  return sizes.chain(([live, actions, ends]) => {
    const table = listOf(fc.nat(actions - 1), live + ends);
    const effect = fc.record({
      reward: fc.nat(8).map((eighths) => eighths / 8),
      next: distribution(live + ends),
    });
    return fc.record({
      states: names("s", live + ends),
      actions: names("a", actions),
      horizon: fc.integer({ min: 2, max: longestHorizon }),
      tickMs: fc.constant(20),
      lag: fc.nat(2),
      idle: fc.nat(actions - 1),
      start: distribution(live),
      effects: listOf(listOf(effect, actions), live).map((effects) => (ends ? [...effects, []] : effects)),
      policies: fc
        .record({ teacher: table, student: table })
        .map((tables) => new Map(Object.entries(tables))),
    });
  });
}

/** Any skip process that is a Markov chain of up to three states, the first of which observes. */
export const anyHost: Arbitrary<MarkovHost> = fc
  .integer({ min: 1, max: 3 })
  .chain((size) => fc.tuple(listOf(fc.boolean(), size), listOf(distribution(size), size)))
  .map(([observed, rows]) => ({
    observes: (state: number) => state === 0 || observed[state],
    next: (state: number) => rows[state],
  }));

/** The paper's timing, or the emulator's with a lag of up to two ticks. */
export const anyOnset: Arbitrary<Onset> = fc.oneof(
  fc.constant("observation" as const),
  fc.record({ lag: fc.nat(2) }),
);
