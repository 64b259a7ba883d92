import { expect, test } from "vitest";
import { findBreakEven } from "../../src/switch/break-even.js";

/** Gains at 0, 100, 200… ms, each ± 2. */
const scan = (...gains: number[]) =>
  gains.map((estimate, step) => ({
    thinkingMs: 100 * step,
    gain: { estimate, low: estimate - 2, high: estimate + 2 },
  }));

test("the first crossing counts, even if the gain comes back", () => {
  expect(findBreakEven(scan(9, 5, 1, -3, 8))).toMatchObject({
    end: "found",
    stopsPayingMs: 225,
    surelyPaysUpToMs: 100,
  });
});

test("a gain that lasts lies beyond the range", () => {
  expect(findBreakEven(scan(9, 5))).toMatchObject({
    end: "beyond-range",
    stopsPayingMs: null,
    surelyPaysUpToMs: 100,
  });
});

test("without a sure gain for the instant thinker there is no break-even", () => {
  expect(findBreakEven(scan(2, 9)).end).toBe("never-pays");
  expect(findBreakEven([{ thinkingMs: 0, gain: { estimate: 3, low: null, high: null } }]).end).toBe(
    "undecided",
  );
});
