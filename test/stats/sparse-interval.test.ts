import { describe, expect, it } from "vitest";
import { createRandom } from "../../src/engine/random.js";
import { Scores } from "../../src/stats/scores.js";
import { sparseInterval } from "../../src/stats/sparse-interval.js";

function scoresOf(gainsByKind) {
  const rows = gainsByKind.flatMap((gains, kind) =>
    gains.map((gain, seed) => ({
      arm: "a",
      schedule: String(kind),
      seed,
      game: seed,
      ticks: 1,
      decisions: 1,
      counts: { gain },
    })),
  );
  return new Scores(rows, { count: "gain", better: "higher" });
}

describe("the interval of a difference that few games share", () => {
  it("is a t interval on the changed games, worked by hand", () => {
    // The mean is 1 and its standard error 1/3. Five games changed, and t(0.975, 4) is 2.776445.
    const scores = scoresOf([[2, 2, 2, 2, 2, 0, 0, 0, 0, 0]]);
    const { low, high } = sparseInterval(scores.of("a", "0"), scores.sample, 5, 1);
    expect(low).toBeCloseTo(1 - 2.776445 / 3, 6);
    expect(high).toBeCloseTo(1 + 2.776445 / 3, 6);
  });

  it("covers ten kinds at once on 30 games, where plain Bonferroni percentiles fall short", () => {
    const [kinds, trials] = [10, 60];
    const random = createRandom(1, "sparse gains");
    const covered = { plain: 0, stretched: 0 };
    for (let trial = 0; trial < trials; trial++) {
      // A third of the games change, by a bell-shaped amount with a mean of 0.
      const draw = () => (random() < 1 / 3 ? random() + random() + random() - 1.5 : 0);
      const gainsByKind = Array.from({ length: kinds }, () => Array.from({ length: 30 }, draw));
      const scores = scoresOf(gainsByKind);
      const coversAll = (intervalOf) =>
        gainsByKind.every((gains, kind) => {
          const { low, high } = intervalOf(scores.of("a", String(kind)), gains.filter(Boolean).length);
          return low <= 0 && high >= 0;
        });
      covered.plain += Number(coversAll((gain) => gain.interval({ simultaneous: kinds })));
      covered.stretched += Number(
        coversAll((gain, changed) => sparseInterval(gain, scores.sample, changed, kinds)),
      );
    }
    expect(covered.stretched / trials).toBeGreaterThanOrEqual(0.95);
    expect(covered.plain / trials).toBeLessThan(0.92);
  });
});
