import { expect, it } from "vitest";
import { createRandom, shuffled } from "../../src/engine/random.js";

it("gives look-alike seeds and other purposes streams of their own", () => {
  const firsts = [1, 11, 111].flatMap((seed) => ["a", "b"].map((purpose) => createRandom(seed, purpose)()));
  expect(new Set(firsts).size).toBe(6);
});

it("shuffles into every order equally often", () => {
  const random = createRandom(0, "test");
  const orders = Array.from({ length: 6000 }, () => shuffled("abc", random).join(""));
  const counts = [...new Set(orders)].map((order) => orders.filter((other) => other === order).length);
  expect(counts).toHaveLength(6);
  expect(Math.min(...counts)).toBeGreaterThan(900);
});
