import { createHash } from "node:crypto";
import seedrandom from "seedrandom";

/** Uniform numbers in [0, 1). */
export type Random = () => number;

/** Hashed, because the generator's own seeding gives related streams for related strings. */
function keyOf(seed: number, purpose: string): string {
  return createHash("sha256").update(`${purpose}:${seed}`).digest("hex");
}

/** An independent stream for each seed and purpose, so that drawing more from one never shifts another. */
export function createRandom(seed: number, purpose: string): Random {
  return seedrandom.alea(keyOf(seed, purpose));
}

/** Where that stream starts, as three 32-bit words and a carry, for a kernel that runs the generator itself. */
export function randomState(seed: number, purpose: string): number[] {
  const { s0, s1, s2, c } = seedrandom.alea(keyOf(seed, purpose), { state: true }).state();
  return [...[s0, s1, s2].map((fraction) => fraction * 0x1_0000_0000), c];
}

/** A whole number from 0 to `count` − 1. */
export function randomIndex(random: Random, count: number): number {
  return Math.floor(random() * count);
}

/** Puts the items in random order, in place (Fisher–Yates). */
export function shuffle<Items extends unknown[] | Uint32Array>(order: Items, random: Random): Items {
  for (let last = order.length - 1; last > 0; last--) {
    const pick = randomIndex(random, last + 1);
    [order[last], order[pick]] = [order[pick], order[last]];
  }
  return order;
}

/** A copy in random order. */
export function shuffled<Item>(items: Iterable<Item>, random: Random): Item[] {
  return shuffle([...items], random);
}
