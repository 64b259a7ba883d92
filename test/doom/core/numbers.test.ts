import fc from "fast-check";
import { expect, test } from "vitest";
import { bearing, cos, sin, toDegrees } from "../../../src/doom/core/angles.js";
import { div, mul, roughLength, UNIT } from "../../../src/doom/core/fixed.js";
import { Line } from "../../../src/doom/core/line.js";
import { crc32 } from "../../../src/doom/core/stream.js";

const wrapped = (value) => Number(BigInt.asIntN(32, value));

test("a product rounds down and wraps as with big integers", () => {
  expect(mul(-1, 59392)).toBe(-1);
  fc.assert(
    fc.property(fc.integer(), fc.integer({ min: -64 * UNIT, max: 64 * UNIT }), (a, b) => {
      expect(mul(a, b)).toBe(wrapped((BigInt(a) * BigInt(b)) >> 16n));
    }),
    { numRuns: 2000 },
  );
});

test("a quotient rounds toward zero as with big integers, or saturates", () => {
  expect([div(-UNIT, 3 * UNIT), div(UNIT, 2), div(UNIT, -2), div(5, 0)]).toEqual([
    -21845, 0x7fffffff, -0x80000000, 0x7fffffff,
  ]);
  fc.assert(
    fc.property(fc.integer(), fc.integer(), (a, b) => {
      fc.pre(Math.floor(Math.abs(a) / 32768) < Math.abs(b));
      expect(div(a, b)).toBe(wrapped((BigInt(a) << 16n) / BigInt(b)));
    }),
    { numRuns: 2000 },
  );
});

test("a rough length overstates a 3-4-5 triangle", () => {
  expect(roughLength(3 * UNIT, -4 * UNIT)).toBe(360448);
});

test("the sine table has the engine's checksum, and the cosine leads it by a quarter turn", () => {
  const table = Int32Array.from({ length: 8192 }, (_, index) => sin(index << 19));
  expect(crc32(new Uint8Array(table.buffer))).toBe(0x5767e106);
  expect([cos(0), cos(1 << 29), cos(1 << 31)]).toEqual([UNIT, 46305, -UNIT]);
});

test("the arctangent table has the engine's checksum", () => {
  const table = Int32Array.from({ length: 2049 }, (_, index) => bearing(2048 * 256 + 1, index * 256));
  expect(crc32(new Uint8Array(table.buffer))).toBe(0x4808c3cb);
});

test.each([
  [0, 0, 0],
  [0, 100, 0x3fffffff],
  [-100, 0, 0x7fffffff],
  [100, 100, 0x20000000],
  [300, -200, 0xe80c15f5],
  [-70, 500, 0x45a73a07],
])("the bearing of (%i, %i) is the engine's", (dx, dy, expected) => {
  expect(bearing(dx * UNIT, dy * UNIT)).toBe(expected | 0);
});

test("north reads as in the API", () => {
  expect(toDegrees(1 << 30)).toBe(90.00000002095476);
});

test("a point must be well to the left of a line to count as left", () => {
  const east = new Line().set(0, 0, UNIT, 0);
  expect([east.hasOnLeft(0, UNIT - 1), east.hasOnLeft(0, UNIT)]).toEqual([false, true]);
});

test("a crossing rounds halves to even, and is 0 for parallel lines", () => {
  const east = new Line().set(0, 0, 2 * UNIT, 0);
  expect([1, 3, 5, -1, -3].map((x) => east.fractionTo(new Line().set(x, 0, 0, UNIT)))).toEqual([
    0, 2, 2, 0, -2,
  ]);
  expect(east.fractionTo(new Line().set(0, UNIT, UNIT, 0))).toBe(0);
});
