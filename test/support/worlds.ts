import fc from "fast-check";
import { parseWorld } from "../../src/theory/world-file.js";

function distribution(size) {
  return fc.array(fc.nat(4), { minLength: size, maxLength: size }).map((drawn) => {
    const weights = drawn.some(Boolean) ? drawn : drawn.map(() => 1);
    const total = weights.reduce((one, other) => one + other);
    return weights.flatMap((weight, state) => (weight > 0 ? { state, probability: weight / total } : []));
  });
}

function listOf(item, length) {
  return fc.array(item, { minLength: length, maxLength: length });
}

/** A world with the policies `teacher` and `student`. Some have a last state that ends the episode. */
export function anyWorld(longestHorizon) {
  const sizes = fc.tuple(fc.integer({ min: 2, max: 4 }), fc.integer({ min: 2, max: 3 }), fc.nat(1));
  return sizes.chain(([live, actions, ends]) => {
    const table = listOf(fc.nat(actions - 1), live + ends);
    const effect = fc.record({
      reward: fc.nat(8).map((eighths) => eighths / 8),
      next: distribution(live + ends),
    });
    const names = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);
    return fc.record({
      states: fc.constant(names("s", live + ends)),
      actions: fc.constant(names("a", actions)),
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

/** Any Markov chain of up to three states, the first of which observes. */
export const anyHost = fc
  .integer({ min: 1, max: 3 })
  .chain((size) => fc.tuple(listOf(fc.boolean(), size), listOf(distribution(size), size)))
  .map(([observed, rows]) => ({
    observes: (state) => state === 0 || observed[state],
    next: (state) => rows[state],
  }));

export const anyOnset = fc.oneof(fc.constant("observation"), fc.record({ lag: fc.nat(2) }));

/** A world as its file would state it. It starts in its first state, and idles with its first action. */
export function worldOf(horizon, states, policies) {
  const [[start, effects]] = Object.entries(states);
  const actions = Object.keys(effects);
  return parseWorld({ version: 1, horizon, actions, idle: actions[0], start, states, policies }, "test");
}
