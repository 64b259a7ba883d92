import fc from "fast-check";
import { expect, it } from "vitest";
import { clopperPearson, tango } from "../../src/stats/proportions.js";

const near = (low, high) => ({ low: expect.closeTo(low, 6), high: expect.closeTo(high, 6) });

// From scipy.stats.beta.ppf.
it.each([
  [10, 10, 0.6915029, 1],
  [4, 5, 0.2835821, 0.9949492],
  [0, 20, 0, 0.1684335],
  [47, 1000, 0.0347351, 0.0620126],
  [500_000, 1_000_000, 0.4990195, 0.5009805],
  [2.4, 10, 0.0399613, 0.5961338],
])("gives Clopper and Pearson's interval for %d of %d", (successes, trials, low, high) =>
  expect(clopperPearson(successes, trials, 0.025)).toEqual(near(low, high)),
);

// From SciPy, by maximising the constrained likelihood numerically and solving for the score.
it.each([
  [0, 0, 20, -0.1611252, 0.1611252],
  [7, 1, 21, 0.026003, 0.5172323],
  [0, 1, 44, -0.1180771, 0.0593932],
  [12, 2, 50, 0.0611124, 0.3447087],
  [19, 0, 20, 0.6358059, 0.9911186],
])("gives Tango's interval for %d and %d of %d pairs", (first, second, pairs, low, high) =>
  expect(tango(first, second, pairs, 0.025)).toEqual(near(low, high)),
);

it("keeps Tango's interval around its estimate, within ±1, and never of no width", () =>
  fc.assert(
    fc.property(fc.nat(50), fc.nat(50), fc.nat(50), (first, second, agreeing) => {
      const pairs = first + second + agreeing;
      fc.pre(pairs > 0);
      const { low, high } = tango(first, second, pairs, 0.025);
      const estimate = (first - second) / pairs;
      expect([-1, low, estimate, high, 1].every((value, at, all) => at === 0 || value >= all[at - 1])).toBe(
        true,
      );
      expect(high - low).toBeGreaterThan(1 / pairs);
    }),
  ));
