import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expectedSkippedShare, independentHost, periodicHost } from "../../src/emulator/markov-host.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { markovHostOf, parseSchedule, resolveSchedule } from "../../src/schedules/schedules.js";
import { mean, variance } from "../../src/stats/moments.js";
import { anyHost, anyOnset, anyWorld } from "../../src/testing.js";
import { augment } from "../../src/theory/process.js";
import { worldScene } from "../../src/theory/scene.js";
import { compareExactly, expectedReturn } from "../../src/theory/values.js";
import { readWorld } from "../../src/theory/world-file.js";
import { worldOf } from "../support/worlds.js";

const tracking = readWorld("examples/tracking.json");

/** The definitions as they read: every history is walked, and keeps all its decisions with their times. */
function enumerate(world, host, onset) {
  const [teacher, student] = [world.policies.get("teacher"), world.policies.get("student")];
  const inForce = (decisions, tick) =>
    decisions.findLast(({ answeredAt }) => onset === "observation" || answeredAt + onset.lag <= tick + 1)
      ?.action ?? world.idle;
  const isOver = (at) => at.tick === world.horizon || world.effects[at.state].length === 0;
  const over = (at, action, term) => {
    const { tick, state } = at;
    const asked = host.observes(at.host) ? [...at.decisions, { action, answeredAt: Infinity }] : at.decisions;
    let total = 0;
    for (const next of host.next(at.host)) {
      const answeredAt = host.observes(next.state) ? tick + 1 : Infinity;
      const decisions = [...asked.slice(0, -1), { ...asked.at(-1), answeredAt }];
      const { reward, next: chances } = world.effects[state][inForce(decisions, tick)];
      for (const chance of chances) {
        const after = { tick: tick + 1, state: chance.state, host: next.state, decisions };
        total += next.probability * chance.probability * term(reward, after);
      }
    }
    return total;
  };
  const q = (at, action, table) =>
    over(at, action, (reward, after) => reward + (isOver(after) ? 0 : q(after, table[after.state], table)));
  const along = (at, term) =>
    isOver(at) ? 0 : term(at) + over(at, student[at.state], (_, after) => along(after, term));
  const fromStart = (total) =>
    world.start.reduce(
      (sum, { state, probability }) => sum + probability * total({ tick: 0, state, host: 0, decisions: [] }),
      0,
    );
  const lossAt = (at) => q(at, teacher[at.state], teacher) - q(at, student[at.state], teacher);
  const differsAt = (at) => Number(host.observes(at.host) && teacher[at.state] !== student[at.state]);
  return {
    teacherReturn: fromStart((at) => q(at, teacher[at.state], teacher)),
    policyReturn: fromStart((at) => q(at, student[at.state], student)),
    advantageSum: fromStart((at) => along(at, lossAt)),
    disagreementRate: fromStart((at) => along(at, differsAt)) / world.horizon,
  };
}

/** How many standard errors the emulator's mean return lies from `exact`. */
async function errorsFrom(exact, world, schedule, episodes) {
  const scene = worldScene(world);
  const timelines = resolveSchedule(schedule, scene);
  const returns = [];
  for (let seed = 0; seed < episodes; seed++)
    returns.push((await playEpisode(scene, scene.teacher, timelines, seed)).counts.reward);
  return Math.abs(mean(returns) - exact) / (Math.sqrt(variance(returns) / episodes) + 1e-9);
}

function exactOn(world, schedule, onset) {
  return expectedReturn(
    augment(world, markovHostOf(parseSchedule(schedule), world), onset),
    world.policies.get("teacher"),
  );
}

describe("dynamic programming", () => {
  it("gives the J, advantages and disagreement rate of walking every history, under either timing", () =>
    fc.assert(
      fc.property(anyWorld(4), anyHost, anyOnset, (world, host, onset) => {
        const solved = compareExactly(augment(world, host, onset), ...world.policies.values());
        for (const [name, value] of Object.entries(enumerate(world, host, onset)))
          expect(solved[name], name).toBeCloseTo(value, 10);
      }),
    ));

  it("finds the largest loss and gain of one action, worked by hand", () => {
    // Leaving forgoes 1 a tick for all 5 ticks, and the bonus pays 0.25 more than the teacher's choice.
    const world = worldOf(
      5,
      {
        home: {
          stay: { reward: 1, next: "home" },
          leave: { next: "gone" },
          bonus: { reward: 1.25, next: "home" },
        },
        gone: {},
      },
      { teacher: { home: "stay" }, student: { home: "leave" } },
    );
    const solved = compareExactly(
      augment(world, independentHost(0), "observation"),
      ...world.policies.values(),
    );
    expect(solved).toMatchObject({
      largestLoss: 5,
      largestGain: 0.25,
      disagreementRate: 0.2,
      advantageSum: 5,
    });
  });

  it("gives the two timings one value when paused, and different ones under a lag or skips", () => {
    fc.assert(
      fc.property(anyWorld(10), (world) => {
        expect(exactOn(world, "none", { lag: 0 })).toBe(exactOn(world, "none", "observation"));
      }),
    );
    expect(exactOn(tracking, "none", "observation") - exactOn(tracking, "none", { lag: 1 })).toBeGreaterThan(
      1,
    );
    expect(
      exactOn(tracking, "iid:8%", "observation") - exactOn(tracking, "iid:8%", { lag: 0 }),
    ).toBeGreaterThan(1);
  });

  it("counts the expected share of skipped ticks from an observed first tick", () => {
    expect(expectedSkippedShare(independentHost(0.2), 10)).toBeCloseTo(0.18, 12);
    expect(expectedSkippedShare(periodicHost(3), 10)).toBe(0.6);
    expect(
      expectedSkippedShare(markovHostOf(parseSchedule("bursty:10%,run=5"), tracking), 100_000),
    ).toBeCloseTo(0.1, 4);
  });

  it("refuses a process that is too large to solve", () =>
    expect(() => augment(tracking, independentHost(0.1), { lag: 1000 })).toThrow(
      /too large to solve exactly/,
    ));
});

describe("the emulator on a finite world", () => {
  it("has a mean return within four standard errors of the exact J", () => {
    const schedules = fc.constantFrom("none", "iid:30%", "bursty:40%", "bursty:30%,run=1.5", "fixed:60ms");
    return fc.assert(
      fc.asyncProperty(anyWorld(12), schedules, async (world, schedule) => {
        expect(await errorsFrom(exactOn(world, schedule, world), world, schedule, 2000)).toBeLessThan(4);
      }),
      { numRuns: 25 },
    );
  });

  it("agrees with its own timing, and is far from the paper's or another lag's", async () => {
    const errorsOf = (onset) => errorsFrom(exactOn(tracking, "iid:20%", onset), tracking, "iid:20%", 3000);
    expect(await errorsOf({ lag: 0 })).toBeLessThan(3);
    expect(await errorsOf("observation")).toBeGreaterThan(10);
    expect(await errorsOf({ lag: 1 })).toBeGreaterThan(10);
  });
});
