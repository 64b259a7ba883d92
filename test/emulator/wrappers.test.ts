import fc from "fast-check";
import { expect, it } from "vitest";
import { cyclingGaps } from "../../src/emulator/gaps.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { createSchedule } from "../../src/emulator/timeline.js";
import { withHoldAndStale } from "../../src/emulator/wrappers.js";
import { chunk, statelessPolicy } from "../../src/engine/policy.js";

const holding = (policy, hold) => withHoldAndStale(policy, { hold }, "idle");
const stale = (policy, ticks, idle) => withHoldAndStale(policy, { stale: ticks }, idle);

const echo = statelessPolicy((tick) => tick);
const awaitedEcho = statelessPolicy(async (tick) => tick);

async function answers(policy, ticks) {
  const player = policy.start(0);
  const all = [];
  for (const tick of ticks) all.push(await player.decide(tick, tick));
  return all;
}

it("holds a decision for k ticks after the one that it was made on", async () => {
  expect(await answers(holding(echo, 2), [0, 1, 2, 3, 4, 7, 8])).toEqual([0, 0, 0, 3, 3, 7, 7]);
  expect(await answers(holding(awaitedEcho, 1), [0, 1, 2, 3])).toEqual([0, 0, 2, 2]);
});

it("answers with the newest decision that is k ticks old, and idles until there is one", () =>
  fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(fc.nat(40)),
      fc.nat(9),
      fc.constantFrom(echo, awaitedEcho),
      async (unsorted, age, policy) => {
        const ticks = unsorted.toSorted((one, other) => one - other);
        const expected = ticks.map((now) => ticks.findLast((tick) => tick <= now - age) ?? "idle");
        expect(await answers(stale(policy, age, "idle"), ticks)).toEqual(expected);
      },
    ),
  ));

/** The action of each of 30 ticks, where step j of the chunk planned at tick t is [t, j]. */
async function chunkSteps(settings, gaps, lag, rules, length = 40) {
  const played = [];
  const episode = {
    get done() {
      return played.length === 30;
    },
    observe: () => played.length,
    step: (action) => played.push(action),
    counts: () => ({}),
  };
  const planner = statelessPolicy((tick) => chunk(Array.from({ length }, (_, step) => [tick, step])));
  await playEpisode(
    { idle: "idle", start: () => episode },
    withHoldAndStale(planner, settings, "idle"),
    createSchedule({ gaps: cyclingGaps([gaps]), lag }),
    0,
    rules,
  );
  return played;
}

it("goes on through a held or stale chunk, and never plays one of its steps twice", () =>
  fc.assert(
    fc.asyncProperty(
      fc.record({ hold: fc.nat(6), stale: fc.nat(4) }),
      fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1 }),
      fc.nat(2),
      fc.constantFrom("elapsed", "start"),
      async (settings, gaps, lag, chunkAlign) => {
        const steps = (await chunkSteps(settings, gaps, lag, { chunkAlign })).filter(Array.isArray);
        expect(steps.length).toBeGreaterThan(0);
        for (const [index, [planned, step]] of steps.entries())
          if (steps[index - 1]?.[0] === planned) expect(step).toBe(steps[index - 1][1] + 1);
      },
    ),
  ));

it("follows the rule for skipped ticks once a held chunk has run out", async () => {
  const steps = await chunkSteps({ hold: 3 }, [1], 0, { onSkip: "idle" }, 2);
  expect(steps.slice(0, 5)).toEqual([[0, 0], [0, 1], "idle", "idle", [4, 0]]);
});

it.each([
  [{ hold: 1 }, [[0], [0], [2], [2]]],
  [{ stale: 2 }, [[], [], [0], [1]]],
  [{ hold: 1, stale: 1 }, [[], [0], [0], [2]]],
])("gives the probabilities of the decision that it answers with, under %j", (settings, expected) => {
  const reused = [0];
  const start = () => ({ decide: (tick) => reused.fill(tick)[0], probabilities: () => reused });
  const player = withHoldAndStale({ start }, settings, "idle").start(0);
  const seen = [0, 1, 2, 3].map((tick) => {
    player.decide(tick, tick);
    return [...player.probabilities()];
  });
  expect(seen).toEqual(expected);
});
