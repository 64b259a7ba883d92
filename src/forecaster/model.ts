// A forecaster, and its forward pass. docs/forecaster.md defines both, and python/tickgap/forecaster.py has the same pass.

import type { Part } from "./parts.js";
/** The network sees no state further from the mean than this many standard deviations. */
export const MOST_DEVIATIONS = 10;

export const MAX_FORECAST_TICKS = 1000;

export interface About {
  /** What it learnt in: a Gymnasium ID or class, a bundled name or a file's name. */
  readonly scene: string;
  readonly tickMs: number;
  /** Ticks from an observation to the state that the policy is asked about. */
  readonly delayTicks: number;
  readonly observation: readonly Part[];
  readonly action: readonly Part[];
  /** For each number of an action: the values that it is one-hot encoded over, or null where it is used as it is. */
  readonly choices: readonly (readonly number[] | null)[];
  /** Those that it learnt from, or was chosen on. */
  readonly seeds: string;
  readonly recipe: Readonly<Record<string, string | number>>;
}

export interface Forecaster {
  readonly about: About;
  /** These two standardise a state and then an action's features. */
  readonly mean: Float32Array;
  readonly scale: Float32Array;
  /** The rest are for each number of a state. The last layer's outputs are in units of `step`. */
  readonly step: Float32Array;
  readonly low: Float32Array;
  readonly high: Float32Array;
  /** 1 where it is rounded. */
  readonly whole: Float32Array;
  /** Each has a row for each input, for the constant 1, and for each unit of the layers before it. */
  readonly layers: readonly Float32Array[];
}

export function featuresOf(choices: About["choices"], action: ArrayLike<number>, first = 0): number[] {
  return choices.flatMap(
    (values, at) => values?.map((value) => Number(value === action[first + at])) ?? action[first + at],
  );
}

/** The state one tick on. */
export function stepState(
  model: Forecaster,
  state: ArrayLike<number>,
  action: ArrayLike<number>,
): Float32Array {
  const { about, mean, scale, step, low, high, whole, layers } = model;
  const units = [...Array.from(state), ...featuresOf(about.choices, action)].map((value, at) => {
    const standardised = (value - mean[at]) / scale[at];
    return at < state.length
      ? Math.max(-MOST_DEVIATIONS, Math.min(standardised, MOST_DEVIATIONS))
      : standardised;
  });
  units.push(1);
  let sums = new Float64Array(0);
  for (const weights of layers) {
    for (const total of sums) units.push(total / (1 + Math.exp(-total)));
    const width = weights.length / units.length;
    sums = new Float64Array(width);
    for (let row = 0; row < units.length; row++)
      for (let column = 0; column < width; column++)
        sums[column] += units[row] * weights[row * width + column];
  }
  // Single precision also hides the last bits of exp, which differ between machines.
  return step.map((size, at) => {
    const value = state[at] + size * sums[at];
    return Math.max(low[at], Math.min(whole[at] ? Math.floor(value + 0.5) : value, high[at]));
  });
}
