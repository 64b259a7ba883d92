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

/** Results say null where arithmetic says NaN or infinity, and never hold the −0 that JSON would lose. */
export function definedOrNull(value: number): number | null {
  return Number.isFinite(value) ? value + 0 : null;
}
