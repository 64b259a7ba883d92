import { expect, test } from "vitest";
import { findBreakEven, isWorthScanningOn } from "../../src/switch/break-even.js";

/** Gains at 0, 100, 200… ms, each ± 2. */
const scan = (...gains: number[]) =>
  gains.map((estimate, step) => ({
    thinkingMs: 100 * step,
    gain: { estimate, low: estimate - 2, high: estimate + 2 },
  }));

test("both ends are times that were played, even if the gain comes back", () => {
  expect(findBreakEven(scan(9, 5, 1, -3, 8))).toMatchObject({
    end: "found",
    stopsPayingMs: 300,
    surelyPaysUpToMs: 100,
  });
});

test("a gain of unknown sign is no end, and the scan goes on past it for a while", () => {
  expect(findBreakEven(scan(9, -1))).toMatchObject({
    end: "unsettled",
    surelyPaysUpToMs: 0,
    stopsPayingMs: null,
  });
  const scans = [scan(9, -1), scan(9, -1, 0), scan(9, -1, 0, 1), scan(9, -3), scan(1)];
  expect(scans.map(isWorthScanningOn)).toEqual([true, true, false, false, false]);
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
