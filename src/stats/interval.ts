/** An estimate with its 95% interval. A value that is undefined, or that the data cannot support, is null. */
export interface Interval {
  readonly estimate: number | null;
  readonly low: number | null;
  readonly high: number | null;
}

/** The quantile of ascending values by linear interpolation (type 7, as in NumPy). [1, 2, 4] at 0.75 gives 3. */
export function quantileSorted(sorted: ArrayLike<number>, share: number): number {
  const position = (sorted.length - 1) * share;
  const below = Math.floor(position);
  if (below === position) return sorted[below];
  return sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
}
