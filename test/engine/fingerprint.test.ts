import fc from "fast-check";
import { expect, it } from "vitest";
import { Fingerprint } from "../../src/engine/fingerprint.js";

function fingerprintOf(value) {
  const fingerprint = new Fingerprint();
  fingerprint.add(value);
  return `${fingerprint}`;
}

it("is the same for a copy of the data", () =>
  fc.assert(
    fc.property(fc.jsonValue(), (value) => fingerprintOf(value) === fingerprintOf(structuredClone(value))),
  ));

it("tells apart values that differ in one number, in order or in shape", () => {
  const values = [
    [1, 2],
    [2, 1],
    [[1], 2],
    [1, 2.0000001],
    "12",
    { x: [1, 2] },
    new Float32Array([1, 3]),
    new Map([[1, 2]]),
    null,
  ];
  expect(new Set(values.map(fingerprintOf)).size).toBe(values.length);
  expect(
    new Set(
      Array.from({ length: 100_000 }, (_, index) => fingerprintOf([index % 317, Math.floor(index / 317)])),
    ).size,
  ).toBe(100_000);
});
