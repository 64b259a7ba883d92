import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { burstyGaps, constantGaps, gapTicks, independentGaps } from "../../src/emulator/gaps.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { createSchedule } from "../../src/emulator/timeline.js";
import { chunk, statelessPolicy } from "../../src/engine/policy.js";

const IDLE = -1;

/** A scene that shows its tick and notes every action. */
function tape(length) {
  const actions = [];
  const episode = {
    get tick() {
      return actions.length;
    },
    get done() {
      return actions.length >= length;
    },
    observe: () => actions.length,
    step: (action) => actions.push(action),
    counts: () => ({}),
  };
  return { actions, scene: { tickMs: 10, lag: 0, idle: IDLE, metrics: {}, start: () => episode } };
}

const echo = statelessPolicy((tick) => tick);

async function actionsOn(timing, length, policy = echo, rules = {}) {
  const { scene, actions } = tape(length);
  await playEpisode(scene, policy, createSchedule(timing), 0, rules);
  return actions;
}

describe("the timing loop", () => {
  it("shows every policy the same ticks, whether it answers at once or must be awaited", () =>
    fc.assert(
      fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 4 }), async (seed, inflight) => {
        const schedule = createSchedule({ gaps: burstyGaps(0.4, 3), lag: 1, inflight });
        const ticksSeenBy = async (policy) => {
          const seen = [];
          await playEpisode(tape(60).scene, policy, schedule, seed, { observer: (tick) => seen.push(tick) });
          return seen;
        };
        expect(await ticksSeenBy(statelessPolicy(async () => 7))).toEqual(await ticksSeenBy(echo));
      }),
    ));

  it("puts a decision observed at t in force from t + gap + lag", async () => {
    expect(await actionsOn({ gaps: constantGaps(1), lag: 0 }, 3)).toEqual([0, 1, 2]);
    expect(await actionsOn({ gaps: constantGaps(2), lag: 1 }, 6)).toEqual([IDLE, IDLE, 0, 0, 2, 2]);
  });

  it("counts a tick that a delay shows twice as one decision", async () => {
    const schedule = createSchedule({ gaps: constantGaps(1), lag: 0, observationDelay: 3 });
    expect(await playEpisode(tape(10).scene, echo, schedule, 0)).toMatchObject({ ticks: 10, decisions: 10 });
  });

  it("stops a scene that never ends", async () => {
    const endless = { ...tape(0).scene, start: () => ({ done: false, observe: () => 0, step() {} }) };
    const schedule = createSchedule({ gaps: constantGaps(1000), lag: 0 });
    await expect(playEpisode(endless, echo, schedule, 0)).rejects.toThrow(/has not ended/);
  });
});

describe("the controller", () => {
  const timing = { gaps: constantGaps(3), lag: 0 };
  const planner = (length) =>
    statelessPolicy((tick) => chunk(Array.from({ length }, (_, step) => tick + step)));

  it("can idle on skipped ticks", async () => {
    expect(await actionsOn(timing, 7, echo, { onSkip: "idle" })).toEqual([
      IDLE,
      IDLE,
      0,
      IDLE,
      IDLE,
      3,
      IDLE,
    ]);
  });

  const elapsed = { chunkAlign: "elapsed" };

  it("plays the first chunk from its start, and skips of a later one only what was played meanwhile", async () => {
    expect(await actionsOn(timing, 8, planner(5))).toEqual([IDLE, IDLE, 0, 1, 2, 5, 6, 7]);
    expect(await actionsOn(timing, 8, planner(2), { onSkip: "idle" })).toEqual([
      IDLE,
      IDLE,
      0,
      1,
      IDLE,
      4,
      IDLE,
      IDLE,
    ]);
  });

  it("can play each step of a chunk on the tick that it was meant for", async () => {
    expect(await actionsOn(timing, 8, planner(5), elapsed)).toEqual([IDLE, IDLE, 2, 3, 4, 5, 6, 7]);
  });

  it("can play a chunk from its start", async () => {
    expect(await actionsOn(timing, 7, planner(5), { chunkAlign: "start" })).toEqual([
      IDLE,
      IDLE,
      0,
      1,
      2,
      3,
      4,
    ]);
  });

  it("treats the ticks after a chunk's end as skipped", async () => {
    expect(await actionsOn(timing, 6, planner(4), elapsed)).toEqual([IDLE, IDLE, 2, 3, 3, 5]);
    expect(await actionsOn(timing, 6, planner(4), { ...elapsed, onSkip: "idle" })).toEqual([
      IDLE,
      IDLE,
      2,
      3,
      IDLE,
      5,
    ]);
  });
});

describe("gaps", () => {
  const draw = (source, seed) => Array.from({ length: 100_000 }, source(seed));
  const skippedShare = (gaps) => 1 - gaps.length / gaps.reduce((total, gap) => total + gap);
  const share = fc.double({ min: 0.05, max: 0.5, noNaN: true });

  it("rounds a latency up to whole ticks, and keeps an exact multiple", () => {
    const tickMs = 1000 / 35;
    expect([0, 28, 29, 60, 200].map((latencyMs) => gapTicks(latencyMs, tickMs))).toEqual([1, 1, 2, 3, 7]);
    expect(gapTicks(0.1 * 3, 0.1)).toBe(3);
  });

  it("converges to the independent share", () =>
    fc.assert(
      fc.property(share, fc.nat(), (wanted, seed) => {
        expect(skippedShare(draw(independentGaps(wanted), seed))).toBeCloseTo(wanted, 2);
      }),
      { numRuns: 15 },
    ));

  it("converges to the bursty share and mean run", () =>
    fc.assert(
      fc.property(share, fc.integer({ min: 1, max: 5 }), fc.nat(), (wanted, run, seed) => {
        const gaps = draw(burstyGaps(wanted, run), seed);
        const runs = gaps.filter((gap) => gap > 1).map((gap) => gap - 1);
        expect(Math.abs(skippedShare(gaps) - wanted)).toBeLessThan(0.01);
        expect(runs.reduce((total, length) => total + length) / runs.length / run).toBeCloseTo(1, 1);
      }),
      { numRuns: 15 },
    ));
});
