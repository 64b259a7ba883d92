import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRandom } from "../../src/engine/random.js";
import { Scores } from "../../src/stats/scores.js";
import { splitRows } from "../../src/stats/split.js";
import { ACCURACY, rowsOf, SCORE } from "../support/rows.js";

const RATE = { ...SCORE, margin: 0.05 };
const same = (count, value) => Array(count).fill(value);

function policyOf([t0, s, d0, d], definition = SCORE, extra = {}) {
  const rows = [
    ...rowsOf("teacher", "none", t0, extra),
    ...rowsOf("teacher", "slow", s),
    ...rowsOf("d", "none", d0),
    ...rowsOf("d", "slow", d),
  ];
  const { splits, warnings, boundsCrashes } = splitRows(rows, {
    metric: "score",
    definition,
    policies: ["d"],
    schedules: ["slow"],
  });
  return { ...splits[0].policies.d, warnings, boundsCrashes };
}

describe("successes and failures", () => {
  it.each([0, 1])("settle nothing when all ten are %i", (score) => {
    expect(policyOf(same(4, same(10, score)), RATE)).toMatchObject({
      gap: { estimate: 0, low: -0.3, high: 0.3 },
      remedy: "inconclusive",
      // Tango's bound, 3.84 / (n + 3.84), is under 0.05 from there.
      seedsToSettle: 73,
    });
  });

  it("settle it at the number of seeds that was named, and no sooner", () => {
    expect([72, 73].map((seeds) => policyOf(same(4, same(seeds, 1)), RATE).remedy)).toEqual([
      "inconclusive",
      "none",
    ]);
  });

  it("give the same intervals as 0 and 1, as 0 and 100, and as a ratio to 1", () => {
    const arms = [
      [1, 1, 1, 1, 1, 1],
      [1, 1, 1, 1, 0, 1],
      [1, 0, 1, 1, 1, 1],
      [0, 0, 1, 0, 1, 0],
    ];
    const { low, high } = policyOf(arms, RATE).gap;
    const inPercent = { low: expect.closeTo(100 * low, 9), high: expect.closeTo(100 * high, 9) };
    expect(policyOf(arms.map((arm) => arm.map((score) => 100 * score))).gap).toMatchObject(inPercent);
    expect(
      policyOf(
        arms.map((arm) => arm.map((hits) => ({ hits, shots: 1 }))),
        ACCURACY,
      ).gap,
    ).toMatchObject(inPercent);
  });

  it("do not collapse when several models all succeed", () => {
    const rows = ["a", "b", "c"].flatMap((model) => rowsOf("d", "slow", same(10, 1), { model }));
    expect(new Scores(rows, RATE).of("d", "slow").interval()).toEqual({
      estimate: 1,
      low: expect.closeTo(0.6915, 4),
      high: 1,
    });
  });
});

describe("what was not seen", () => {
  it("makes a difference reach 3/n of the spread, idling included", () => {
    const arms = [same(20, 500), same(20, 500), same(20, 500), same(20, 400)];
    expect(policyOf(arms).qualityNoWait).toEqual({ estimate: 0, low: -15, high: 15 });
    expect(policyOf(arms, SCORE, { whenIdle: { score: 100 } }).qualityNoWait).toEqual({
      estimate: 0,
      low: -60,
      high: 60,
    });
  });

  it("no longer counts once five seeds differ, for a loss by over a quarter of the spread", () => {
    const lossWith = (differing, score) =>
      policyOf([
        same(50, 500),
        same(50, 0),
        [...same(differing, score), ...same(50 - differing, 500)],
        same(50, 0),
      ]).qualityNoWait;
    expect(lossWith(4, 499)).toMatchObject({
      low: expect.closeTo(-29.92, 9),
      high: expect.closeTo(30.08, 9),
    });
    expect(lossWith(5, 499)).toMatchObject({ low: expect.closeTo(0.014, 3), high: expect.closeTo(30.1, 9) });
    expect(lossWith(25, 376).high).toBeCloseTo(62 + 30, 9);
    expect(lossWith(25, 374).high).toBeLessThan(63 + 20);
  });

  it("takes the worst score from the metric where idling has none, and says when neither gives one", () => {
    const noisy = [0, 1, 2, 3].map((arm) =>
      Array.from({ length: 50 }, (_, seed) => 100 + ((seed * arm) % 3) / 100),
    );
    expect(policyOf(noisy, { ...SCORE, least: 0 })).toMatchObject({
      remedy: "inconclusive",
      boundsCrashes: true,
    });
    expect(policyOf(noisy, SCORE, { whenIdle: { score: 0 } })).toMatchObject({
      remedy: "inconclusive",
      boundsCrashes: true,
    });
    expect(policyOf(noisy)).toMatchObject({ remedy: "none", boundsCrashes: false });
  });

  it.each([0, 500])("settles nothing where every score is %i and the range is unknown", (score) => {
    expect(policyOf(same(4, same(300, score)))).toMatchObject({
      gap: { estimate: 0, low: null, high: null },
      remedy: "inconclusive",
      seedsToSettle: null,
      warnings: [expect.stringMatching(/Every episode scored/)],
    });
    expect(policyOf(same(4, same(300, score)), { ...SCORE, least: 0, most: 500, margin: 6 }).remedy).toBe(
      "none",
    );
  });

  it("does not believe a table that calls two different arms the same", () => {
    const rows = [
      ...rowsOf("a", "s", [1, 2, 3, 4, 5]),
      ...rowsOf("b", "s", [1, 2, 3, 4, 10], { sameAs: "a on s" }),
    ];
    const scores = new Scores(rows, SCORE);
    expect(scores.loss(scores.of("b", "s"), scores.of("a", "s")).value).toBe(1);
  });
});

it("keeps every interval within the metric's range, and around its estimate", () => {
  const arms = (episode) =>
    fc
      .integer({ min: 5, max: 12 })
      .chain((seeds) => fc.tuple(...same(4, fc.array(episode, { minLength: seeds, maxLength: seeds }))));
  const cases = fc.oneof(
    fc.tuple(arms(fc.constantFrom(0, 1, 1, 1)), fc.constant(RATE), fc.constant(1)),
    fc.tuple(
      arms(fc.record({ hits: fc.constantFrom(0, 9, 9), shots: fc.constant(9) })),
      fc.constant(ACCURACY),
      fc.constant(100),
    ),
    fc.tuple(arms(fc.constantFrom(0, 0, 3, 7)), fc.constant({ ...SCORE, least: 0, most: 7 }), fc.constant(7)),
  );
  fc.assert(
    fc.property(cases, ([scores, metric, most]) => {
      const { scores: own, gap } = policyOf(scores, metric);
      for (const [{ low, estimate, high }, least] of [
        [own.onSchedule, 0],
        [gap, -most],
      ])
        expect(
          [least, low, estimate, high, most].every(
            (value, at, all) => at === 0 || value >= all[at - 1] - 1e-12,
          ),
        ).toBe(true);
    }),
  );
});

describe("the interval of a gain that few seeds share", () => {
  function gainsOf(gainsByKind) {
    const rows = [same(gainsByKind[0].length, 0), ...gainsByKind].flatMap((gains, kind) =>
      rowsOf("a", String(kind), gains),
    );
    const scores = new Scores(rows, SCORE);
    return gainsByKind.map((gains, kind) =>
      scores
        .loss(scores.of("a", String(kind + 1)), scores.of("a", "0"))
        .interval({ simultaneous: gainsByKind.length, changed: gains.filter(Boolean).length }),
    );
  }

  it("is a t interval on the changed seeds, worked by hand", () => {
    // The mean is 1 and its standard error 1/3. Five seeds changed, and t(0.975, 4) is 2.776445.
    const [{ low, high }] = gainsOf([[2, 2, 2, 2, 2, 0, 0, 0, 0, 0]]);
    expect(low).toBeCloseTo(1 - 2.776445 / 3, 6);
    expect(high).toBeCloseTo(1 + 2.776445 / 3, 6);
  });

  it.each([1 / 3, 0.1, 0.02])(
    "covers ten kinds at once on 30 seeds, when each changes a share of %d",
    (share) => {
      const random = createRandom(1, "rare gains");
      const draw = () => (random() < share ? 1 + random() + random() + random() - 1.5 : 0);
      const covered = Array.from({ length: 200 }, () =>
        gainsOf(Array.from({ length: 10 }, () => Array.from({ length: 30 }, draw))).every(
          ({ low, high }) => low <= share && share <= high,
        ),
      ).filter(Boolean);
      expect(covered.length / 200).toBeGreaterThanOrEqual(0.92);
    },
  );
});
