/** An estimate with its 95% interval. A value that is undefined, or that the data cannot support, is null. */
export interface Interval {
  readonly estimate: number | null;
  readonly low: number | null;
  readonly high: number | null;
}

/** The ends of an interval or a range, while they are worked with. NaN is undefined, and an end may be infinite. */
export interface Bounds {
  readonly low: number;
  readonly high: number;
}

export function intervalOf(estimate: number, { low, high }: Bounds): Interval {
  return { estimate: definedOrNull(estimate), low: definedOrNull(low), high: definedOrNull(high) };
}

/** Whether a loss is surely less than the margin. One that is undefined is not known to be. */
export function isWithin({ high }: Interval, margin: number | undefined): boolean {
  return high !== null && margin !== undefined && high < margin;
}

/** The part of an interval that lies within a range. */
export function clamped({ low, high }: Bounds, range: Bounds): Bounds {
  return { low: Math.max(low, range.low), high: Math.min(high, range.high) };
}

/** The quantile of ascending values by linear interpolation (type 7, as in NumPy). [1, 2, 4] at 0.75 gives 3. */
export function quantileSorted(sorted: ArrayLike<number>, share: number): number {
  const position = (sorted.length - 1) * share;
  const below = Math.floor(position);
  if (below === position) return sorted[below];
  return sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
}

/** Moves the value of this rank to its sorted place, with none larger before it and none smaller after (Hoare). */
function select(values: Float64Array, rank: number, from: number): void {
  for (let to = values.length - 1; from < to; ) {
    const pivot = values[rank];
    let [up, down] = [from, to];
    while (up <= down) {
      while (values[up] < pivot) up++;
      while (values[down] > pivot) down--;
      if (up > down) break;
      const swapped = values[up];
      values[up++] = values[down];
      values[down--] = swapped;
    }
    if (down < rank) from = up;
    if (rank < up) to = down;
  }
}

/** The same quantile of values in any order, which it rearranges. It is several times faster than sorting them. */
export function quantileInPlace(values: Float64Array, share: number): number {
  const below = Math.floor((values.length - 1) * share);
  select(values, below, 0);
  select(values, below + 1, below + 1);
  return quantileSorted(values, share);
}

/** Results say null where arithmetic says NaN or infinity, and never hold the −0 that JSON would lose. */
export function definedOrNull(value: number): number | null {
  return Number.isFinite(value) ? value + 0 : null;
}

export function isAboveZero({ low }: Interval): boolean {
  return low !== null && low > 0;
}
