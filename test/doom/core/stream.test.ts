import { expect, test } from "vitest";
import { engineSeed, Stream, streamKey } from "../../../src/doom/core/stream.js";

test("a seed becomes the Mersenne Twister's first output", () => {
  expect([0, 1, 42, 4294967295].map((seed) => engineSeed(seed) >>> 0)).toEqual([
    2357136044, 1791095845, 1608637542, 419326371,
  ]);
});

test.each([
  ["ACS", 0xa72f226d, 0x5db8c8d6, 0x505a7cd7, 0xd6f9465d],
  ["NewChaseDir", 0x5f7b8192, 0x91909b8e, 0x06791497, 0xa538f8a8],
  ["TryWalk", 0xf43936d9, 0x1ba352c5, 0x3a27d22e, 0xfbbd5f98],
  ["GunShot", 0x4b5c394e, 0x71d9de50, 0x26a94ed4, 0x28b775d7],
  ["SargAttack", 0xab7badf2, 0x1f4f2279, 0xbbd5932a, 0x2461abd2],
  ["SMarineSaw", 0x20be6e55, 0xdc62f80e, 0xf92123ea, 0x8d5965b2],
])("%s gives the engine's words, before a refresh and after", (name, key, first, second, twentyFirst) => {
  const stream = new Stream(streamKey(name), engineSeed(1));
  const words = Array.from({ length: 21 }, () => stream.word());
  expect([streamKey(name) >>> 0, words[0], words[1], words[20]]).toEqual([key, first, second, twentyFirst]);
});

test("a spread is one byte minus the next", () => {
  const stream = new Stream(streamKey("ACS"), engineSeed(1));
  expect([stream.byte(), stream.spread()]).toEqual([214, 215 - 57]);
});
