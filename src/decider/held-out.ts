// Measures a network on examples that did not move its weights.
import { brierScore } from "./brier.js";
import type { Repeated } from "./examples.js";
import type { Network } from "./network.js";
import { argmax, softmax } from "./softmax.js";

/** What a decider would handle alone if it passed on every row under a confidence (Table S10 of the paper). */
export interface ThresholdRow {
  readonly threshold: number;
  /** The share of rows at or above the threshold. */
  readonly automated: number;
  /** The share of those that it gets right. */
  readonly agreement: number | null;
}

export interface Assessment {
  /** The share of rows on which the choice is the label. */
  readonly agreement: number;
  readonly brier: number;
  readonly thresholds: readonly ThresholdRow[];
}

const THRESHOLDS = [0, 0.8, 0.9, 0.95, 0.99];

export function assess(network: Network, examples: readonly Repeated[], temperature: number): Assessment {
  const automated = THRESHOLDS.map(() => 0);
  const agreed = THRESHOLDS.map(() => 0);
  let brier = 0;
  for (const { example, rows } of examples) {
    const { sentence, candidates, label } = example;
    const scores = network.forward(sentence, candidates);
    const choice = argmax(scores, candidates.length);
    const probabilities = softmax(scores, candidates.length, temperature);
    brier += rows * brierScore(probabilities, label);
    for (let level = 0; level < THRESHOLDS.length && probabilities[choice] >= THRESHOLDS[level]; level++) {
      automated[level] += rows;
      if (choice === label) agreed[level] += rows;
    }
  }
  const [total] = automated;
  const thresholds = THRESHOLDS.map((threshold, level) => ({
    threshold,
    automated: automated[level] / total,
    agreement: automated[level] > 0 ? agreed[level] / automated[level] : null,
  }));
  return { agreement: agreed[0] / total, brier: brier / total, thresholds };
}

/**
 * The temperature from 1/4 to 4 under which the labels are most likely (temperature scaling). The log loss is convex
 * in 1 / temperature, so bisection on its slope finds the least.
 */
export function fitTemperature(network: Network, examples: readonly Repeated[]): number {
  const scored = examples.map(({ example: { sentence, candidates, label }, rows }) => ({
    scores: network.forward(sentence, candidates).slice(0, candidates.length),
    label,
    rows,
  }));
  // With no wrong row the likelihood has no peak, and sharpening would only claim certainty about new sentences.
  if (scored.every(({ scores, label }) => argmax(scores, scores.length) === label)) return 1;
  let low = 1 / 4;
  let high = 4;
  for (let halving = 0; halving < 12; halving++) {
    const middle = Math.sqrt(low * high);
    let overconfidence = 0;
    for (const { scores, label, rows } of scored) {
      const probabilities = softmax(scores, scores.length, middle);
      for (let index = 0; index < scores.length; index++) {
        overconfidence += rows * probabilities[index] * (scores[index] - scores[label]);
      }
    }
    if (overconfidence > 0) low = middle;
    else high = middle;
  }
  return Math.sqrt(low * high);
}
