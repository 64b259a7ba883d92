import type { Random } from "../engine/random.js";

/** The squared distance from the probabilities to the label: 0 when sure and right, 2 when sure and wrong. */
export function brierScore(probabilities: readonly number[], label: number): number {
  let total = 0;
  for (let index = 0; index < probabilities.length; index++) {
    const error = probabilities[index] - (index === label ? 1 : 0);
    total += error * error;
  }
  return total;
}

function draw(probabilities: readonly number[], random: Random): number {
  let rest = random();
  let index = 0;
  while (index < probabilities.length - 1 && rest >= probabilities[index]) rest -= probabilities[index++];
  return index;
}

/**
 * An unbiased estimate of the Brier score's derivative by each score, from sampled choices (REINFORCE).
 *
 * The gradient is the mean over a ~ p of 2 (p(a) − [a = label]) ∇ log p(a). Each sample's baseline is the mean cost
 * of the others. So when all samples agree the estimate is zero, and the result is `undefined`.
 */
export function sampleBrierSlopes(
  probabilities: readonly number[],
  label: number,
  samples: number,
  random: Random,
): number[] | undefined {
  const choices: number[] = [];
  for (let sample = 0; sample < samples; sample++) choices.push(draw(probabilities, random));
  if (choices.every((choice) => choice === choices[0])) return undefined;
  const costs = choices.map((choice) => 2 * (probabilities[choice] - (choice === label ? 1 : 0)));
  const meanCost = costs.reduce((total, cost) => total + cost) / samples;
  // ∇ log p(a) is one-hot(a) − p, and the second term cancels because the centred costs sum to zero.
  const slopes = probabilities.map(() => 0);
  for (const [sample, choice] of choices.entries())
    slopes[choice] += (costs[sample] - meanCost) / (samples - 1);
  return slopes;
}
