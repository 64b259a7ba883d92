import fc from "fast-check";
import { expect, test } from "vitest";
import { callsOf, TRIAL_CALLS } from "../../src/emulator/hidden-queue.js";
import { findNoisyQueue } from "../../src/emulator/noisy-queue.js";
import { createRandom } from "../../src/engine/random.js";

/** One player serves every episode, as a server without sessions does. */
async function lengthFound(decide) {
  const start = callsOf({ start: () => ({ decide }) }, 1, 0);
  const [ask, calls] = [start(), []];
  while (calls.length < TRIAL_CALLS - 1) {
    const observation = Math.sin(calls.length / 20 + 1);
    calls.push({ observation, answer: await ask(observation) });
  }
  return findNoisyQueue(start, calls);
}

const noiseOf = (seed, size) => {
  const random = createRandom(seed, "noise");
  return () => size * (2 * random() - 1);
};
const sizes = fc.constantFrom(1e-6, 0.01, 0.3);

test("a queue is found whether each action is sampled or each plan", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 2, max: 100 }),
      fc.nat(),
      sizes,
      fc.boolean(),
      async (length, seed, size, samplesPlans) => {
        const [noise, queue] = [noiseOf(seed, size), []];
        const decide = (observation) => {
          if (queue.length === 0) {
            const offset = samplesPlans ? noise() : 0;
            for (let at = 0; at < length; at++)
              queue.push([
                observation * (1 - at / length / 2) + offset + (samplesPlans ? 0 : noise()),
                noise(),
              ]);
          }
          return queue.shift();
        };
        expect(await lengthFound(decide)).toBe(length);
      },
    ),
    { seed: 1, numRuns: 25 },
  );
});

test("no queue is found in a policy that samples and filters, lags or ignores what it sees", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(0, 0.5, 0.9, 1),
      fc.integer({ min: 0, max: 4 }),
      fc.nat(),
      sizes,
      async (kept, lag, seed, size) => {
        const [noise, seen] = [noiseOf(seed, size), []];
        let state = 0;
        const decide = (observation) => {
          seen.push(observation);
          state = kept * state + (1 - kept) * (seen.at(-1 - lag) ?? 0);
          return state + noise();
        };
        expect(await lengthFound(decide)).toBeUndefined();
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});
