import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Client } from "../../src/emulator/client.js";
import { cyclingGaps } from "../../src/emulator/gaps.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { retrace } from "../../src/emulator/retrace.js";
import { createSchedule } from "../../src/emulator/timeline.js";
import { drainingQueue } from "../../src/emulator/wrappers.js";
import { chunk, statelessPolicy } from "../../src/engine/policy.js";
import { IDLE, planAt, robotLoop } from "../support/robot-loop.js";

const TICKS = 60;

async function real(settings, policy) {
  const { gaps, client, onSkip, align, period: periodTicks, ...timing } = settings;
  const played = [];
  const episode = {
    get done() {
      return played.length === TICKS;
    },
    observe: () => played.length,
    step: (action) => played.push(action),
    counts: () => ({}),
  };
  const schedule = createSchedule({ ...timing, gaps: cyclingGaps([gaps]), periodTicks }, client);
  const rules = { ...client, onSkip, chunkAlign: align };
  const outcome = await playEpisode({ idle: IDLE, start: () => episode }, policy, schedule, 0, rules);
  return { played, outcome, schedule, rules };
}

const horizon = fc.integer({ min: 1, max: 9 });
const pacing = fc.record({ every: horizon }, { requiredKeys: [] });
const share = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);
const CLIENTS = {
  none: fc.constant({}),
  every: fc.record({ every: horizon }),
  execute: fc.record({ execute: horizon }),
  blend: fc.tuple(pacing, share).map(([paced, blend]) => ({ ...paced, blend })),
  ensemble: fc.tuple(pacing, share).map(([paced, ensemble]) => ({ ...paced, ensemble })),
};
const gap = fc.integer({ min: 1, max: 8 });
const failing = fc.oneof(
  { arbitrary: gap, weight: 4 },
  gap.map((ticks) => -ticks),
);
const settingsWith = (client, others = {}) =>
  fc.record({
    gaps: fc.tuple(fc.array(failing, { maxLength: 11 }), gap).map((parts) => parts.flat()),
    lag: fc.nat(4),
    period: fc.constantFrom(1, 1, 2, 3),
    length: fc.integer({ min: 1, max: 14 }),
    onSkip: fc.constantFrom("repeat", "idle", "keep:-1"),
    align: fc.constantFrom("played", "played", "elapsed", "start"),
    client,
    ...others,
  });
const near = (actions) => actions.map((action) => action.map((number) => expect.closeTo(number, 3)));
const answerAt = (tick, length) => (length === 0 ? planAt(tick, 1)[0] : chunk(planAt(tick, length)));

describe.each(Object.entries(CLIENTS))("the client %s", (_, client) => {
  test("plays, knows and starves as a robot's loop does, for any gaps, failures, lag, period and rules", async () => {
    await fc.assert(
      fc.asyncProperty(settingsWith(client), async (settings) => {
        const timings = [];
        const decisions = [];
        const policy = statelessPolicy((observed, _, { tick, delay, action, pending }) => {
          timings.push({ tick, delay, action, pending });
          decisions.push(answerAt(observed, settings.length));
          return decisions.at(-1);
        });
        const { played, outcome, schedule, rules } = await real(settings, policy);
        const expected = robotLoop(settings, TICKS);
        expect(played).toEqual(near(expected.played));
        expect(timings).toEqual(
          expected.asked.map(({ timing }) => ({
            ...timing,
            action: near([timing.action])[0],
            pending: near(timing.pending),
          })),
        );
        const ages = expected.ages.filter((age) => age !== null);
        expect(outcome.chunks ?? { playedTicks: 0, ageTicks: 0 }).toMatchObject({
          playedTicks: ages.length,
          ageTicks: ages.reduce((sum, age) => sum + age, 0),
        });
        const steps = retrace(schedule(0), new Client(IDLE, rules), (call) => decisions[call], TICKS);
        expect(steps.map(({ action }) => action)).toEqual(played);
        expect(steps.map(({ isStarved, ageTicks }) => (isStarved ? null : ageTicks))).toEqual(expected.ages);
      }),
      { numRuns: 200 },
    );
  });

  test("plays a queue of the policy's own as the chunk that it holds", async () => {
    await fc.assert(
      fc.asyncProperty(settingsWith(client), async (settings) => {
        fc.pre(settings.length > 1);
        const queue = [];
        const handingOut = statelessPolicy((tick) => {
          if (queue.length === 0) queue.push(...planAt(tick, settings.length));
          return queue.shift();
        });
        const { played } = await real(settings, drainingQueue(handingOut, settings.length));
        expect(played).toEqual(near(robotLoop(settings, TICKS).played));
      }),
      { numRuns: 40 },
    );
  });
});

test("requests in flight play as in a robot's loop, in order or overtaking, with single actions and chunks", async () => {
  const others = {
    length: fc.constantFrom(0, 0, 3, 9),
    inflight: fc.integer({ min: 1, max: 6 }),
    overtakes: fc.boolean(),
    observationDelay: fc.nat(3),
  };
  await fc.assert(
    fc.asyncProperty(settingsWith(CLIENTS.none, others), async (settings) => {
      const arrived = [];
      const policy = statelessPolicy((tick, _, { awaited }) => {
        arrived.push(arrived.length - awaited);
        return answerAt(tick, settings.length);
      });
      const { played, outcome } = await real(settings, policy);
      const expected = robotLoop(settings, TICKS);
      expect(played).toEqual(expected.played);
      expect(outcome.skippedTicks).toBe(settings.period > 1 ? expected.skippedTicks : undefined);
      if (!settings.overtakes)
        expect(arrived.slice(0, expected.asked.length)).toEqual(
          expected.asked.map(({ arrivedBefore }) => arrivedBefore),
        );
    }),
    { numRuns: 600 },
  );
});

test("the observe hook sees every tick once, before any decision on it", async () => {
  await fc.assert(
    fc.asyncProperty(settingsWith(CLIENTS.every), async (settings) => {
      const seen = [];
      const player = {
        observe: (observation, tick) => seen.push([observation, tick]),
        decide(observation) {
          expect(seen.at(-1)[0]).toBe(observation);
          return IDLE;
        },
      };
      await real(settings, { start: () => player });
      expect(seen).toEqual(Array.from({ length: TICKS }, (_, tick) => [tick, tick]));
    }),
  );
});

test("a host's skips stay on their ticks, whenever a client's requests go out", () => {
  const observed = (client, periodTicks = 1) => {
    const timeline = createSchedule(
      { gaps: cyclingGaps([[1, 1, 3, 1, 2]]), lag: 0, skipsTicks: true, periodTicks },
      client,
    )(0);
    return Array.from({ length: 6 }, () => {
      timeline.next();
      return timeline.observedAt;
    });
  };
  expect(observed({})).toEqual([0, 1, 2, 5, 6, 8]);
  expect(observed({ every: 3 })).toEqual([0, 5, 8, 13, 16, 21]);
  expect(observed({}, 2)).toEqual([0, 2, 6, 8, 10, 14]);
});
