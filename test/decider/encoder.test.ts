import fc from "fast-check";
import { expect, test } from "vitest";
import { denseFeatures, described } from "./support.js";

const encode = (sentence, description = "wait") => denseFeatures(sentence, described([description]))[0];
const length = (values) => Math.hypot(...values);

test("the sentence and the description each have unit length, and an empty text is all zeros", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.string(), (sentence, description) => {
      const features = encode(`a ${sentence}`, `b ${description}`);
      expect(length(features.slice(0, 1024))).toBeCloseTo(1, 5);
      expect(length(features.slice(1024, 1781))).toBeCloseTo(1, 5);
    }),
  );
  expect(length(encode("", " , "))).toBe(0);
});

test("two words give two word features, one pair and a trigram for each letter", () => {
  expect(encode("gun ready").slice(0, 1024).filter(Boolean)).toHaveLength(2 + 1 + 8);
});

test("letter case, spacing and punctuation change nothing", () => {
  expect(encode("  Gun: READY,\tammo=15.")).toEqual(encode("gun ready ammo 15"));
});

test.each([
  ["angle -3", "angle 3"],
  ["speed 1.5", "speed 1 5"],
  ["x < 3", "x > 3"],
  ["left right", "right left"],
  ["敵 左", "敵 右"],
])("%s differs from %s", (one, other) => {
  expect(encode(one)).not.toEqual(encode(other));
});

test("the overlaps are shares of distinct words and pairs", () => {
  const overlaps = encode("the red door is the way", "open the red gate").slice(1781);
  expect(overlaps).toEqual([2 / 4, 2 / 5, 2 / 7, 1 / 3].map(Math.fround));
});
