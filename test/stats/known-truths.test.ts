import { expect, it } from "vitest";
import { simulate, TRUTHS } from "../../scripts/known-truths.js";
import { simulateLogs } from "../../scripts/short-logs.js";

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

const crashing = TRUTHS.find(({ name }) => name === "Return with noise and crashes");

it.each([20, 50, 100])(
  "calls rare crashes in noisy returns harmless at most 5 times in 100, on %i seeds",
  (seeds) => {
    expect(simulate(crashing, seeds, 400).wrong).toBeLessThanOrEqual(0.05);
  },
);

it("needs idling or a range for that", () => {
  expect(
    simulate({ ...crashing, kind: { ...crashing.kind, whenIdle: undefined } }, 20, 300).wrong,
  ).toBeGreaterThan(0.05);
});

it.each([200, 2000])(
  "calls a log of %i requests harmless at most 5 times in 100 when it is not",
  (requests) => {
    const { asGiven, checked } = simulateLogs("Log-normal, σ = 1", requests, 1.02, 200);
    expect(checked).toBeLessThanOrEqual(0.05);
    expect(asGiven).toBeGreaterThan(0.05);
  },
);
