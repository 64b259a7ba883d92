import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { burstyHost, expectedSkippedShare, independentHost } from "../../src/emulator/markov-host.js";
import { anyHost, anyOnset, anyWorld } from "../../src/testing.js";
import { augment } from "../../src/theory/process.js";
import { checkPropositions, claim, steepestSlope } from "../../src/theory/propositions.js";
import { compareExactly } from "../../src/theory/values.js";
import { readWorld } from "../../src/theory/world-file.js";
import { worldOf } from "../support/worlds.js";

function ask(world, question) {
  const [teacher, policy] = world.policies.values();
  return checkPropositions({ world, teacher, policy, onset: "observation", ...question });
}

const anyQuestion = fc.record({ world: anyWorld(8), host: anyHost, onset: anyOnset });
const anyChance = fc.nat(90).map((percent) => percent / 100);
const anyIndependentPair = fc
  .tuple(anyWorld(8), anyOnset, anyChance, anyChance)
  .map(([world, onset, own, other]) => ({
    world,
    onset,
    host: independentHost(own),
    otherHosts: [independentHost(other)],
  }));

/** Whether fast-check finds a question on which the law fails. */
function isRefuted(questions, law) {
  const property = fc.property(questions, (question) => law(ask(question.world, question), question));
  const { failed, errorInstance } = fc.check(property, { numRuns: 200, endOnFailure: true });
  if (failed) expect(errorInstance.message).toMatch(/returning false/);
  return failed;
}

const atMost = (left, right) => claim(left, "≤", right, 1e-9).holds;

describe("over random worlds, hosts and policies", () => {
  it("the gap is time plus quality, and a teacher on another host adds exactly its own difference", () =>
    fc.assert(
      fc.property(anyQuestion, anyHost, ({ world, host, onset }, other) => {
        const { claims, quality, teacherReturn, mismatches } = ask(world, {
          host,
          onset,
          otherHosts: [other],
        });
        const [{ bias, kappaBound }] = mismatches;
        const difference = ask(world, { host: other, onset }).teacherReturn - teacherReturn;
        expect(claims.identity.left).toBeCloseTo(claims.identity.right, 10);
        expect(bias.left).toBeCloseTo(quality + difference, 10);
        expect(kappaBound.left).toBeCloseTo(Math.abs(difference), 10);
        expect([claims.identity.holds, bias.holds]).toEqual([true, true]);
      }),
      { numRuns: 60 },
    ));

  it("the bias between independent hosts is at most κ times the difference in shares", () =>
    expect(isRefuted(anyIndependentPair, ({ mismatches }) => mismatches[0].kappaBound.holds)).toBe(false));

  it("quality is the sum of the teacher's advantages on the policy's states, and at most H ε Δ", () =>
    fc.assert(
      fc.property(anyQuestion, (question) => {
        const { quality, advantageSum, disagreementRate, largestLoss, claims } = ask(
          question.world,
          question,
        );
        expect(advantageSum).toBeCloseTo(quality, 10);
        expect(quality).toBeLessThanOrEqual(question.world.horizon * disagreementRate * largestLoss + 1e-10);
        expect([claims.equality.holds, claims.bound.holds]).toEqual([true, true]);
      }),
      { numRuns: 300 },
    ));

  it("quality is never negative under a greedy teacher", () =>
    fc.assert(
      fc.property(anyQuestion, (question) => {
        const greedy = ask(question.world, { ...question, teacher: "greedy" });
        const given = ask(question.world, question);
        expect(greedy.teacherIsGreedy).toBe(true);
        expect(greedy.quality).toBeGreaterThanOrEqual(Math.max(0, given.quality) - 1e-10);
        expect(given.claims.sign).toMatchObject({ right: greedy.quality, holds: true });
        if (given.teacherIsGreedy) expect(given.quality).toBeCloseTo(greedy.quality, 7);
      }),
    ));
});

describe("the same search refutes a wrong bound", () => {
  it.each([
    ["without H", (found) => atMost(found.quality, found.disagreementRate * found.largestLoss)],
    [
      "nine tenths as large",
      (found, { world }) =>
        atMost(found.quality, 0.9 * world.horizon * found.disagreementRate * found.largestLoss),
    ],
    [
      "with the disagreement on the teacher's states",
      (found, { world, host, onset }) => {
        const [teacher, policy] = world.policies.values();
        const { disagreementRate } = compareExactly(augment(world, host, onset), policy, teacher);
        return atMost(found.quality, world.horizon * disagreementRate * found.largestLoss);
      },
    ],
    ["that gives any teacher's quality a sign", ({ quality }) => atMost(0, quality)],
  ])("%s", (_, law) => expect(isRefuted(anyQuestion, law)).toBe(true));

  it("with a κ nine tenths as large", () => {
    const law = ({ mismatches: [{ kappaBound }] }) => atMost(kappaBound.left, 0.9 * kappaBound.right);
    expect(isRefuted(anyIndependentPair, law)).toBe(true);
  });
});

describe("κ", () => {
  it("is the slope of J in the share, worked by hand", () => {
    // Only the second tick can pay, and only if it is observed. So J = 1 − p, while σ = p / 2.
    const world = worldOf(
      2,
      {
        first: { wait: { next: "second" }, take: { next: "second" } },
        second: { wait: { next: "second" }, take: { reward: 1, next: "second" } },
      },
      { teacher: { first: "wait", second: "take" } },
    );
    expect(steepestSlope(world, "observation", world.policies.get("teacher"), 0, 0.3)).toBeCloseTo(2, 8);
  });
});

describe("counter-examples", () => {
  it("equal skipped shares in runs of different lengths have different values, which no κ can bound", () => {
    const world = readWorld("examples/tracking.json");
    const bursty = burstyHost(0.2, 5);
    const chance = (expectedSkippedShare(bursty, world.horizon) * world.horizon) / (world.horizon - 1);
    for (const onset of ["observation", { lag: 0 }]) {
      const { skippedShare, mismatches } = ask(world, {
        onset,
        host: independentHost(chance),
        otherHosts: [bursty],
      });
      const [{ kappaBound, bias }] = mismatches;
      expect(mismatches[0].skippedShare).toBeCloseTo(skippedShare, 12);
      expect(kappaBound.right).toBeCloseTo(0, 10);
      expect(kappaBound.left).toBeGreaterThan(0.5);
      expect([kappaBound.holds, bias.holds]).toEqual([false, true]);
    }
  });

  it("a teacher that is not greedy can have a negative quality component", () => {
    const world = worldOf(
      10,
      { only: { modest: { reward: 0.5, next: "only" }, bold: { reward: 1, next: "only" } } },
      { teacher: { only: "modest" }, student: { only: "bold" } },
    );
    const { quality, teacherIsGreedy, claims } = ask(world, { host: independentHost(0.25) });
    expect(quality).toBeCloseTo(-5, 10);
    expect(teacherIsGreedy).toBe(false);
    expect(Object.values(claims).map(({ holds }) => holds)).toEqual([true, true, true, true]);
  });

  it("when an action causes skips, the split blames quality for a loss that is all lateness", () => {
    // The two lefts do the same in the world, but the host stalls for a tick after the heavy one.
    const effects = (next, left, right) => ({
      left: { reward: left, next },
      "heavy-left": { reward: left, next },
      right: { reward: right, next },
    });
    const world = worldOf(
      10,
      { even: effects("odd", 1, 0), odd: effects("even", 0, 1) },
      { teacher: { even: "left", odd: "right" }, student: { even: "heavy-left", odd: "right" } },
    );
    const stalling = {
      observes: (state) => state === 0,
      next: (state, decision) => [{ state: Number(state === 0 && decision === 1), probability: 1 }],
    };
    expect(ask(world, { host: stalling })).toMatchObject({ time: 0, quality: 5 });
    // Yet an instant server closes the whole gap, and on any schedule imposed on both the two are equal.
    expect(ask(world, { host: independentHost(0) }).policyReturn).toBe(10);
    fc.assert(fc.property(anyHost, (host) => Math.abs(ask(world, { host }).quality) < 1e-12));
  });
});
