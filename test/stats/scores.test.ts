import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRandom, shuffled } from "../../src/engine/random.js";
import { studentQuantile } from "../../src/stats/distributions.js";
import { quantileSorted } from "../../src/stats/interval.js";
import { Scores } from "../../src/stats/scores.js";
import { ACCURACY, normals, rowsOf, SCORE } from "../support/rows.js";

const intervalOf = (rows, metric = SCORE, unit = "seed") =>
  new Scores(rows, metric, unit).of("a", "s").interval();
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

describe("scores", () => {
  it("pools a ratio, and does not average episodes' ratios", () => {
    const rows = rowsOf("a", "s", [
      { hits: 1, shots: 1 },
      { hits: 0, shots: 9 },
    ]);
    expect(intervalOf(rows, ACCURACY)).toEqual({ estimate: 10, low: null, high: null });
  });

  it("counts every seed, and with the paper's unit the seeds of one game once", () => {
    const rows = rowsOf("a", "s", [10, 20, 30, 0]).map((row) => ({ ...row, game: row.seed < 3 ? 0 : 3 }));
    expect(new Scores(rows, SCORE).of("a", "s").value).toBe(15);
    const scores = new Scores(rows, SCORE, "game");
    expect(scores.of("a", "s").value).toBe(10);
    expect(scores.sample).toMatchObject({ games: 2, seeds: 4, resampled: "games" });
  });

  it("resamples seeds when they are all one game", () => {
    const scores = new Scores(rowsOf("a", "s", [1, 2, 3, 4, 5, 6], { game: 0 }), SCORE, "game");
    expect(scores.sample).toEqual({
      unit: "game",
      games: 1,
      seeds: 6,
      resampled: "seeds",
      intervalMethod: "jackknife",
    });
  });

  it("gives the textbook t interval for a mean of under 100 seeds", () => {
    // scipy.stats.t.interval(0.95, 4, loc=4, scale=sem([1, 2, 3, 4, 10]))
    const { low, high } = intervalOf(rowsOf("a", "s", [1, 2, 3, 4, 10]));
    expect(low).toBeCloseTo(-0.389945, 5);
    expect(high).toBeCloseTo(8.389945, 5);
  });

  it.each([
    ["game", 37],
    ["seed", 101],
  ])("equals a plain bootstrap of the same draws, by %s", (unit, size) => {
    const counts = times(size, (game) => ({ hits: (game * 7) % 11, shots: 11 + (game % 5) }));
    const random = createRandom(0, "bootstrap");
    const ratios = times(10_000, () => {
      const drawn = times(size, () => counts[Math.floor(random() * size)]);
      return (
        (100 * drawn.reduce((all, { hits }) => all + hits, 0)) /
        drawn.reduce((all, { shots }) => all + shots, 0)
      );
    }).sort((one, other) => one - other);
    const { low, high } = intervalOf(rowsOf("a", "s", counts), ACCURACY, unit);
    expect(low).toBeCloseTo(quantileSorted(ratios, 0.025), 12);
    expect(high).toBeCloseTo(quantileSorted(ratios, 0.975), 12);
  });

  it("leaves a ratio with no denominator undefined", () => {
    const rows = rowsOf(
      "a",
      "s",
      times(40, () => ({ hits: 0, shots: 0 })),
    );
    expect(intervalOf(rows, ACCURACY)).toEqual({ estimate: null, low: null, high: null });
  });

  it.each([10, 40])("gives no interval when one of %i games has all the shots", (games) => {
    const rows = rowsOf(
      "a",
      "s",
      times(games, (game) => ({ hits: game ? 0 : 1, shots: game ? 0 : 2 })),
    );
    expect(intervalOf(rows, ACCURACY)).toEqual({ estimate: 50, low: null, high: null });
  });

  it("does not depend on the order of the rows", () =>
    fc.assert(
      fc.property(fc.array(fc.nat(50), { minLength: 5, maxLength: 40 }), fc.nat(), (values, seed) => {
        const rows = rowsOf("a", "s", values);
        expect(intervalOf(shuffled(rows, createRandom(seed, "order")))).toEqual(intervalOf(rows));
      }),
      { numRuns: 20 },
    ));

  it("names the episode that lacks the metric's count", () => {
    expect(() => new Scores(rowsOf("a", "s", [1]), ACCURACY)).toThrow(/a on s, seed 0.*"hits"/);
  });
});

describe("intervals", () => {
  const TRIALS = 600;

  it.each([10, 30, 100])(
    "cover a known difference in accuracy 92 to 98 times in 100 at %i games",
    (games) => {
      const random = createRandom(games, "coverage");
      const fire = (shots, chance) => ({
        shots,
        hits: times(shots, random).filter((draw) => draw < chance).length,
      });
      // Each trial is a pair of arms in one table, so that a single bootstrap serves them all.
      const rows = times(TRIALS, (trial) => {
        const ease = times(games, () => 0.6 + 0.3 * random());
        const arm = (name, loss) =>
          rowsOf(
            name,
            `${trial}`,
            ease.map((chance) => fire(15 + Math.floor(12 * random()), chance - loss)),
          );
        return [...arm("teacher", 0), ...arm("policy", 0.05)];
      }).flat();
      const scores = new Scores(rows, ACCURACY);
      const covered = times(TRIALS, (trial) =>
        scores.loss(scores.of("teacher", `${trial}`), scores.of("policy", `${trial}`)).interval(),
      ).filter(({ low, high }) => low <= 5 && 5 <= high);
      expect(covered.length / TRIALS).toBeGreaterThanOrEqual(0.92);
      expect(covered.length / TRIALS).toBeLessThanOrEqual(0.98);
    },
  );

  it.each(["model", "run"])(
    "cover the mean of a recipe when its five %ss differ more than seeds do",
    (column) => {
      const normal = normals(1);
      const rows = times(TRIALS, (trial) =>
        times(5, (model) => {
          const skill = 3 * normal();
          return rowsOf(
            "a",
            `${trial}`,
            times(40, () => skill + normal()),
            { [column]: `${model}` },
          );
        }),
      ).flat(2);
      const scores = new Scores(rows, SCORE);
      const covered = times(TRIALS, (trial) => scores.of("a", `${trial}`).interval()).filter(
        ({ low, high }) => low <= 0 && 0 <= high,
      );
      expect(covered.length / TRIALS).toBeGreaterThanOrEqual(0.92);
      expect(covered.length / TRIALS).toBeLessThanOrEqual(0.98);
    },
  );

  it("cancel a model's skill in a difference between its own schedules", () => {
    const rows = [0, 50].flatMap((skill) =>
      [0, 1].flatMap((loss) =>
        rowsOf(
          "a",
          `${loss}`,
          times(6, () => skill - loss),
          { model: `${skill}` },
        ),
      ),
    );
    const scores = new Scores(rows, SCORE);
    expect(scores.lead(scores.of("a", "0"), scores.of("a", "1")).interval()).toEqual({
      estimate: 1,
      low: 1,
      high: 1,
    });
  });

  it("leave each run out in turn, also where runs have seeds of their own", () => {
    const rows = rowsOf("a", "s", [1, 2, 3, 11, 12, 13, 21, 22, 23]).map((row) => ({
      ...row,
      run: Math.floor(row.seed / 3),
    }));
    // The runs' means are 2, 12 and 22: t(0.975, 2) × 10 / √3. Over seeds it is t(0.975, 8) × √(606 / 8 / 9).
    const half = Math.hypot((4.302653 * 10) / Math.sqrt(3), 2.306004 * Math.sqrt(606 / 72));
    expect(intervalOf(rows).high).toBeCloseTo(12 + half, 4);
  });

  it("use t quantiles that match the tables", () => {
    expect(studentQuantile(0.975, 1)).toBeCloseTo(12.7062, 4);
    expect(studentQuantile(0.975, 28)).toBeCloseTo(2.048407, 5);
  });
});
