import { createHash } from "node:crypto";
import seedrandom from "seedrandom";

/** Uniform numbers in [0, 1). */
export type Random = () => number;

/** An independent stream for each seed and purpose, so that drawing more from one never shifts another. */
export function createRandom(seed: number, purpose: string): Random {
  // Hashed first, because the generator's own seeding gives related streams for related strings.
  return seedrandom.alea(createHash("sha256").update(`${purpose}:${seed}`).digest("hex"));
}

/** A whole number from 0 to `count` − 1. */
export function randomIndex(random: Random, count: number): number {
  return Math.floor(random() * count);
}

/** A copy in random order (Fisher–Yates). */
export function shuffled<Item>(items: Iterable<Item>, random: Random): Item[] {
  const order = [...items];
  for (let last = order.length - 1; last > 0; last--) {
    const pick = randomIndex(random, last + 1);
    [order[last], order[pick]] = [order[pick], order[last]];
  }
  return order;
}
