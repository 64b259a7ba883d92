import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { mean, variance } from "../../src/stats/moments.js";
import { splitRows } from "../../src/stats/split.js";
import { ACCURACY, normals, rowsOf, SCORE } from "../support/rows.js";

const request = { metric: "score", definition: SCORE, policies: ["d"], schedules: ["slow"] };

function square([t0, s, d0, d]) {
  return [
    ...rowsOf("teacher", "none", t0),
    ...rowsOf("teacher", "slow", s),
    ...rowsOf("d", "none", d0),
    ...rowsOf("d", "slow", d),
  ];
}

/** Games around these means, with noise that sums to zero so that the estimates are exact. */
function wrapPlayer(means, noise = 0.5, games = 40) {
  const normal = normals(7);
  return means.map((mean) => {
    const half = Array.from({ length: games / 2 }, () => noise * normal());
    return [...half.map((offset) => mean + offset), ...half.map((offset) => mean - offset)];
  });
}

const policyOf = (rows, changes = {}) => splitRows(rows, { ...request, ...changes }).splits[0].policies.d;

const anySquare = fc.integer({ min: 1, max: 35 }).chain((games) => {
  const episode = fc.record({ hits: fc.nat(20), shots: fc.integer({ min: 20, max: 30 }) });
  return fc.array(fc.array(episode, { minLength: games, maxLength: games }), { minLength: 4, maxLength: 4 });
});

describe("the split", () => {
  it("adds up: time + quality = gap = speedGain + qualityNoWait", () =>
    fc.assert(
      fc.property(anySquare, fc.constantFrom("higher", "lower"), (counts, better) => {
        const [{ time, policies }] = splitRows(square(counts), {
          ...request,
          definition: { ...ACCURACY, better },
        }).splits;
        const { gap, quality, speedGain, qualityNoWait, interaction } = policies.d;
        expect(time.estimate + quality.estimate).toBeCloseTo(gap.estimate, 9);
        expect(speedGain.estimate + qualityNoWait.estimate).toBeCloseTo(gap.estimate, 9);
        expect(speedGain.estimate - time.estimate).toBeCloseTo(interaction.estimate, 9);
      }),
      { numRuns: 40 },
    ));

  it("gives the teacher a quality of 0 against itself", () =>
    fc.assert(
      fc.property(anySquare, ([t0, s]) => {
        const bound = t0.length < 5 ? null : 0;
        const copy = (row) => (row.arm === "d" ? { ...row, sameAs: `teacher on ${row.schedule}` } : row);
        expect(policyOf(square([t0, s, t0, s]).map(copy), { definition: ACCURACY }).quality).toEqual({
          estimate: 0,
          low: bound,
          high: bound,
        });
      }),
      { numRuns: 40 },
    ));

  it("turns its signs where lower is better", () => {
    const { gap, quality } = policyOf(square(wrapPlayer([1, 3, 2, 8])), {
      definition: { ...SCORE, better: "lower" },
    });
    expect(gap.estimate).toBeCloseTo(7, 9);
    expect(quality.estimate).toBeCloseTo(5, 9);
  });

  it("leaves out only the contrasts that need a missing arm", () => {
    const policy = policyOf(square(wrapPlayer([90, 85, 80, 70])).filter(({ arm }) => arm === "d"));
    expect(policy.speedGain.estimate).toBeCloseTo(10, 9);
    expect(policy).toMatchObject({ gap: null, quality: null, interaction: null, remedy: null });
  });

  it("pairs policies that have schedules of their own", () => {
    const [big, small] = wrapPlayer([70, 74]);
    const rows = [...rowsOf("big", "slow", big), ...rowsOf("small", "quick", small)];
    const { matchups } = splitRows(rows, {
      ...request,
      policies: ["big", "small"],
      schedules: ["slow", "quick"],
    });
    expect(matchups).toMatchObject([
      { policy: "big", rival: "small", advantage: { estimate: expect.closeTo(-4, 9) } },
    ]);
  });
});

describe("the remedy", () => {
  it.each([
    ["none", [90, 89.5, 89.5, 89]],
    ["either", [90, 89, 89, 85]],
    ["speed-up", [90, 80, 90, 80]],
    ["retrain", [90, 90, 80, 80]],
    ["both", [90, 85, 85, 80]],
    ["inconclusive", [90, 88.05, 80, 78]],
    ["retrain", [70, 90, 60, 60]],
    ["speed-up", [70, 60, 90, 80]],
    ["speed-up", [70, 70, 90, 80]],
    ["none", [70, 60, 90, 90]],
  ])("is %s for T0, S, D0, D = %j", (remedy, means) => {
    expect(policyOf(square(wrapPlayer(means, 0.5, means[1] === 60 ? 80 : 40))).remedy).toBe(remedy);
  });

  it("names no remedy whose gain was never shown", () => {
    const [t0, s, d] = wrapPlayer([90, 90, 90], 8, 90);
    expect(policyOf(square([t0, s, t0.map((score, seed) => score + (seed % 2) - 0.5), d]))).toMatchObject({
      speedUpLeaves: { high: expect.toSatisfy((high) => high < SCORE.margin) },
      remedy: "inconclusive",
      first: null,
    });
  });

  it("measures what matching the teacher leaves from the policy's own instant score too", () => {
    expect(policyOf(square(wrapPlayer([70, 70, 90, 60]))).retrainLeaves.estimate).toBeCloseTo(20, 9);
  });

  it("names the larger sure gain first while the remedy is open, or there is no teacher", () => {
    const rows = square(wrapPlayer([90, 88.05, 80, 76]));
    expect(policyOf(rows)).toMatchObject({ remedy: "inconclusive", first: "retrain" });
    expect(policyOf(rows.filter(({ arm }) => arm === "d"))).toMatchObject({
      remedy: null,
      first: "speed-up",
    });
  });

  it("is null without a margin, or under five games", () => {
    expect(
      policyOf(square(wrapPlayer([90, 85, 85, 80])), { definition: { ...SCORE, margin: undefined } }).remedy,
    ).toBeNull();
    expect(policyOf(square(wrapPlayer([90, 85, 85, 80], 0.5, 4))).remedy).toBeNull();
  });

  it("names a number of seeds that settles it about four times in five", () => {
    const means = [90, 89, 80, 78];
    const pilot = wrapPlayer(means, 4, 60);
    const { remedy, seedsToSettle } = policyOf(square(pilot));
    expect(remedy).toBe("inconclusive");
    const normal = normals(3);
    const times = pilot[0].map((score, seed) => score - pilot[1][seed] - 1);
    const deviation = Math.sqrt(variance(times));
    const settled = Array.from({ length: 400 }, () => {
      const draws = Array.from({ length: seedsToSettle }, () => 1 + deviation * normal());
      return mean(draws) + 1.96 * Math.sqrt(variance(draws) / seedsToSettle) < 2;
    }).filter(Boolean);
    expect(settled.length / 400).toBeGreaterThan(0.75);
    expect(settled.length / 400).toBeLessThan(0.86);
  });

  it("names no number of seeds when what is left equals the margin", () => {
    expect(policyOf(square(wrapPlayer([90, 88, 80, 78])))).toMatchObject({
      remedy: "inconclusive",
      seedsToSettle: null,
    });
  });
});

describe("the verdict against a baseline", () => {
  it.each([
    ["failure", 75],
    ["partial", 81],
    ["strong", 84],
  ])("is %s when the policy goes from 75 to %i and the teacher scores 85", (verdict, score) => {
    const [old, ...arms] = wrapPlayer([75, 90, 85, score, score]);
    const policy = policyOf([...square(arms), ...rowsOf("old", "slow", old)], {
      policies: ["old", "d"],
      baseline: "old",
    });
    expect(policy.improvement.estimate).toBeCloseTo(score - 75, 9);
    expect(policy.verdict).toBe(verdict);
  });
});

describe("warnings", () => {
  const shooting = (shots) => square(shots.map((each) => Array(6).fill({ hits: each, shots: each })));
  const warningsOf = (rows, definition = SCORE) => splitRows(rows, { ...request, definition }).warnings;

  it("stay silent on a sound split", () =>
    expect(warningsOf(shooting([20, 20, 19, 18]), ACCURACY)).toEqual([]));

  it("tell of a policy that beats the teacher", () => {
    expect(warningsOf(square(wrapPlayer([90, 80, 90, 88])))).toEqual([
      expect.stringMatching(/d beats the teacher on slow/),
    ]);
  });

  it("tell of a policy that hardly fires, or never does", () => {
    expect(warningsOf(shooting([20, 20, 20, 3]), ACCURACY)).toEqual([
      expect.stringMatching(/more than 20% in shots/),
    ]);
    expect(warningsOf(shooting([20, 20, 20, 0]), ACCURACY)).toEqual([
      expect.stringMatching(/d on slow is undefined/),
    ]);
  });
});
