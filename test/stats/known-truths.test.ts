import { expect, it } from "vitest";
import { simulate, TRUTHS } from "../../scripts/known-truths.js";

// `npm run coverage` plays 2,000 trials of each, and 100 seeds too.
const cases = TRUTHS.filter(({ isPromised = true }) => isPromised).flatMap((truth) =>
  [10, 20, 50].map((seeds) => [truth.name, seeds, truth]),
);

it.each(cases)(
  "%s, on %i seeds: intervals cover 92 times in 100, and at most 5 remedies are wrong",
  (_, seeds, truth) => {
    const { coverage, wrong } = simulate(truth, seeds, 1000);
    expect(coverage).toBeGreaterThanOrEqual(0.92);
    expect(wrong).toBeLessThanOrEqual(0.05);
  },
);

it("would catch a rule that names remedies without cause", () => {
  expect(simulate(TRUTHS[1], 10, 200, "plain").wrong).toBeGreaterThan(0.3);
});
