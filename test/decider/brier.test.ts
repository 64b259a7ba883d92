import { expect, test } from "vitest";
import { brierScore, sampleBrierSlopes } from "../../src/decider/brier.js";
import { softmax } from "../../src/decider/softmax.js";
import { createRandom } from "../../src/engine/random.js";

test("the Brier score runs from 0 to 2", () => {
  expect(
    [
      [0, 1],
      [0.5, 0.5],
      [1, 0],
    ].map((probabilities) => brierScore(probabilities, 1)),
  ).toEqual([0, 0.5, 2]);
});

test.each([0, 2])("sampled slopes average to the Brier score's finite differences, for label %i", (label) => {
  const scores = [1.5, 0.2, -0.4, 0];
  const random = createRandom(1, "test");
  const draws = Array.from({ length: 40_000 }, () =>
    sampleBrierSlopes(softmax(scores, 4, 1), label, 8, random),
  );
  for (const [index, score] of scores.entries()) {
    const loss = (by) => brierScore(softmax(scores.with(index, score + by), 4, 1), label);
    const mean = draws.reduce((total, slopes) => total + (slopes?.[index] ?? 0), 0) / draws.length;
    expect(mean).toBeCloseTo((loss(1e-4) - loss(-1e-4)) / 2e-4, 2);
  }
});
