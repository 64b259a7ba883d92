export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function mean(values: readonly number[] | Float64Array): number {
  return sum(values) / values.length;
}

export function dot(one: readonly number[], other: readonly number[]): number {
  return sum(one.map((value, at) => value * other[at]));
}

/** The sample variance, with n − 1 in the denominator. */
export function variance(values: readonly number[] | Float64Array): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) * (value - centre))) / (values.length - 1);
}

/** Ranks from 1, with the mean rank for ties, less their mean. */
function centredRanks(values: readonly number[]): number[] {
  const sorted = [...values].sort((one, other) => one - other);
  const ranks = values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2 + 1);
  const centre = mean(ranks);
  return ranks.map((rank) => rank - centre);
}

/** Spearman's correlation of two short lists. [1, 2, 3] and [10, 30, 20] give 0.5, and a constant list gives NaN. */
export function rankCorrelation(first: readonly number[], second: readonly number[]): number {
  const [one, other] = [centredRanks(first), centredRanks(second)];
  return dot(one, other) / Math.sqrt(dot(one, one) * dot(other, other));
}
