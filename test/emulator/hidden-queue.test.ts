import fc from "fast-check";
import { expect, test } from "vitest";
import {
  answersInAnyOrder,
  callsOf,
  findHiddenQueue,
  SHORT_TRIAL_CALLS,
  TRIAL_CALLS,
} from "../../src/emulator/hidden-queue.js";
import { createRandom } from "../../src/engine/random.js";

async function trial(makePlayer, length, seed = 1) {
  const start = callsOf({ start: () => ({ decide: makePlayer() }) }, seed, 0);
  const [ask, random, calls] = [start(), createRandom(seed, "observations"), []];
  while (calls.length < length) {
    const observation = Math.sin(calls.length / 20) + random() / 10;
    calls.push({ observation, answer: await ask(observation) });
  }
  return [start, calls];
}

const lengthFound = async (makePlayer, seed = 1) =>
  findHiddenQueue(...(await trial(makePlayer, TRIAL_CALLS - 1, seed)));
const passesShortTrial = async (makePlayer, seed = 1) =>
  answersInAnyOrder(...(await trial(makePlayer, SHORT_TRIAL_CALLS, seed)));

const queueOf = (length, plan) => () => {
  const queue = [];
  return (observation) => {
    if (queue.length === 0) queue.push(...Array.from({ length }, (_, at) => plan(observation, at)));
    return queue.shift();
  };
};

test("a queue of any length is found, whether or not it outlives an episode", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 2, max: 100 }),
      fc.nat(),
      fc.boolean(),
      async (length, seed, isShared) => {
        const fresh = queueOf(length, (observation, at) => observation + at);
        const shared = fresh();
        expect(await lengthFound(isShared ? () => shared : fresh, seed)).toBe(length);
      },
    ),
    { numRuns: 40 },
  );
});

test("the short trial passes a plain policy, and no queue, wherever that stands and however few its actions", async () => {
  expect(await passesShortTrial(() => (observation) => Number(observation > 0.5))).toBe(true);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 2, max: 100 }), fc.nat(), fc.nat(100), async (length, seed, used) => {
      const fresh = queueOf(length, (observation, at) => Number(Math.sin(40 * observation + at) > 0));
      const shared = fresh();
      for (let call = 0; call < used; call++) shared(call);
      expect([await passesShortTrial(fresh, seed), await passesShortTrial(() => shared, seed)]).toEqual([
        false,
        false,
      ]);
    }),
  );
});

test("a queue of saturated actions is found too", async () => {
  expect(await lengthFound(queueOf(8, Math.sign))).toBe(8);
});

test.each([
  ["a saturated controller", () => (observation) => Math.max(-1, Math.min(1, 500 * (observation + 0.9)))],
  ["a constant", () => () => 1],
  [
    "a smoother",
    () => {
      let mean = 0;
      return (observation) => (mean += (observation - mean) / 4);
    },
  ],
  [
    "a script",
    () => {
      let calls = 0;
      return () => calls++ % 5;
    },
  ],
  [
    "a policy that paces its plan by the tick",
    () => {
      let plan = { from: -Infinity };
      return (observation, tick) => {
        if (tick >= plan.from + 8) plan = { from: tick, observation };
        return plan.observation + tick - plan.from;
      };
    },
  ],
  [
    "unseeded noise",
    (
      (random) => () => (observation) =>
        observation + random()
    )(createRandom(5, "noise")),
  ],
])("%s is no queue", async (_, makePlayer) => {
  expect(await lengthFound(makePlayer)).toBeUndefined();
});
