/** eˣ for x ≤ 0, to 11 digits. It uses arithmetic alone, because `Math.exp` may round differently in another engine. */
function exponential(x: number): number {
  if (x < -50) return 0;
  const small = x / 1024;
  let value =
    1 + small * (1 + small * (1 / 2 + small * (1 / 6 + small * (1 / 24 + small * (1 / 120 + small / 720)))));
  for (let doubling = 0; doubling < 10; doubling++) value *= value;
  return value;
}

/** The index of the largest of the first `count` values: the first, if several tie. */
export function argmax(values: ArrayLike<number>, count: number): number {
  let best = 0;
  for (let index = 1; index < count; index++) if (values[index] > values[best]) best = index;
  return best;
}

/** Probabilities from the first `count` scores. */
export function softmax(scores: ArrayLike<number>, count: number, temperature: number): number[] {
  const largest = scores[argmax(scores, count)];
  const probabilities = new Array<number>(count);
  let total = 0;
  for (let index = 0; index < count; index++) {
    probabilities[index] = exponential((scores[index] - largest) / temperature);
    total += probabilities[index];
  }
  for (let index = 0; index < count; index++) probabilities[index] /= total;
  return probabilities;
}
