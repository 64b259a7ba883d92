import { InputError, option, type Place } from "./input-error.js";

/** Consecutive seeds, both ends included. */
export interface SeedRange {
  readonly first: number;
  readonly last: number;
}

/** Engines take 32-bit seeds, so a larger one would silently repeat a smaller one's game. */
export const MAX_SEED = 0xffff_ffff;

/** "860000..860099", or one seed alone. */
export function parseSeeds(text: string, place: Place = option("seeds")): SeedRange {
  const [, from, to = from] = /^\s*(\d+)\s*(?:\.\.\s*(\d+)\s*)?$/.exec(text) ?? [];
  if (from === undefined) {
    throw new InputError(`expected a range of seeds such as 860000..860099, but found "${text}".`, place);
  }
  const range = { first: Number(from), last: Number(to) };
  if (range.last < range.first) {
    throw new InputError(`the range ${text} is reversed, so it holds no seed. Write ${to}..${from}.`, place);
  }
  if (range.last > MAX_SEED) throw new InputError(`seeds go up to ${MAX_SEED}, but found ${to}.`, place);
  return range;
}

export function formatSeeds({ first, last }: SeedRange): string {
  return `${first}..${last}`;
}

export function countSeeds({ first, last }: SeedRange): number {
  return last - first + 1;
}

export function listSeeds(range: SeedRange): number[] {
  return Array.from({ length: countSeeds(range) }, (_, index) => range.first + index);
}

export function seedsOverlap(one: SeedRange, other: SeedRange): boolean {
  return one.first <= other.last && other.first <= one.last;
}

/** The range cut into consecutive pieces of at most `size` seeds. */
export function seedBatches(range: SeedRange, size: number): SeedRange[] {
  return Array.from({ length: Math.ceil(countSeeds(range) / size) }, (_, index) => {
    const first = range.first + index * size;
    return { first, last: Math.min(range.last, first + size - 1) };
  });
}
