// The episodes that a forecaster learns from, and the forecaster that is fitted to them.

import { InputError } from "../io/input-error.js";
import { definedOrNull } from "../stats/interval.js";
import { mean, sum } from "../stats/moments.js";
import { type About, type Forecaster, featuresOf, stepState } from "./model.js";
import { Network } from "./network.js";
import { type Part, sizeOf } from "./parts.js";
/** What is kept of one episode. It is JSON. */
export interface Transitions {
  readonly observation: readonly Part[];
  /** The paths of the parts that are not forecast. */
  readonly others: readonly string[];
  readonly action: readonly Part[];
  /** For each number of an action, whether it is a choice among things. */
  readonly isChoice: readonly boolean[];
  /** The bounds of each number of an observation, where the scene has any. */
  readonly low?: readonly number[];
  readonly high?: readonly number[];
  /** For each tick its observation and then its action, as float32 in base64. */
  readonly numbers: string;
}

/** Deep and narrow did better on MuJoCo than two wide layers at the same cost. */
export const RECIPE_OF_FORECASTER = {
  widths: [64, 64, 64, 64],
  batch: 64,
  runTicks: 4,
} as const;
/** A component that has one value on this share of ticks is passed through, so that it costs no training time. */
const IDLE_SHARE = 0.995;
/** One that mostly stands still, such as a contact force, is hard to time and would drown the others. */
const EVENT_IMPORTANCE = 0.15;
const MOST_CHOICES = 64;
const MOST_STATE_NUMBERS = 2048;
const LARGEST = 3e38;
/** How many forecasts an error is measured on. */
const MEASURED_FORECASTS = 200;

function numbersOf({ numbers }: Transitions): Float32Array {
  const found = new Float32Array(new Uint8Array(Buffer.from(numbers, "base64")).buffer);
  if (!found.every(Number.isFinite))
    throw new InputError("An observation holds NaN or an infinite number, so it cannot be forecast.");
  return found;
}

/** Its scales and encodings are those of the first episodes, so that each round can go on from the last weights. */
export class Experience {
  readonly basis: Omit<Forecaster, "about" | "layers"> & Pick<About, "observation" | "action" | "choices">;
  private readonly size: number;
  private readonly stride: number;
  private readonly runTicks: number;
  /** The components of a state that the network reads and forecasts, and then all of its inputs. */
  private readonly live: readonly number[];
  private readonly inputs: readonly number[];
  private readonly network: Network;
  private readonly episodes: Float32Array[] = [];

  constructor(first: readonly Transitions[]) {
    const [{ observation, action, isChoice, low, high }] = first;
    const size = sizeOf(observation);
    if (size === 0 || size > MOST_STATE_NUMBERS || action.length === 0)
      throw new InputError(
        `A forecaster needs actions that are numbers, and observations with 1 to ${MOST_STATE_NUMBERS} numbers beside their pictures and text. These have ${size}.`,
      );
    const stride = size + isChoice.length;
    const episodes = first.map(numbersOf);
    const column = (at: number, lag = 0): number[] =>
      episodes.flatMap((own) =>
        Array.from(
          { length: Math.max(0, own.length / stride - lag) },
          (_, tick) => own[(tick + lag) * stride + at] - (lag && own[tick * stride + at]),
        ),
      );
    const longest = episodes.reduce((most, own) => Math.max(most, own.length / stride), 0);
    if (longest < 2)
      throw new InputError("Every episode ended after one tick, so there is no step to learn.");
    const rootMeanSquare = (values: readonly number[], centre = 0): number =>
      Math.sqrt(sum(values.map((value) => (value - centre) * (value - centre))) / values.length);
    const [means, scales, wholes, choices]: [number[], number[], number[], (number[] | null)[]] = [
      [],
      [],
      [],
      [],
    ];
    for (let at = 0; at < stride; at++) {
      const values = column(at);
      const distinct = isChoice[at - size]
        ? [...new Set(values)].sort((one, other) => one - other)
        : undefined;
      const own = distinct && distinct.length <= MOST_CHOICES ? distinct : null;
      if (at >= size) choices.push(own);
      else wholes.push(Number(values.every(Number.isInteger)));
      const centre = mean(values);
      const deviation = rootMeanSquare(values, centre);
      means.push(...(own?.map(() => 0) ?? [centre]));
      scales.push(...(own?.map(() => 1) ?? [deviation > 1e-6 * Math.abs(centre) + 1e-30 ? deviation : 1]));
    }
    const each = (value: (at: number) => number): Float32Array =>
      Float32Array.from({ length: size }, (_, at) => value(at));
    this.basis = {
      ...{ observation, action, choices, mean: Float32Array.from(means), scale: Float32Array.from(scales) },
      step: each((at) => rootMeanSquare(column(at, 1))),
      low: each((at) => Math.max(-LARGEST, low?.[at] ?? -LARGEST)),
      high: each((at) => Math.min(LARGEST, high?.[at] ?? LARGEST)),
      whole: Float32Array.from(wholes),
    };
    [this.size, this.stride, this.runTicks] = [
      size,
      stride,
      Math.min(RECIPE_OF_FORECASTER.runTicks, longest - 1),
    ];
    const stillShare = (at: number): number => mean(column(at, 1).map((change) => Number(change === 0)));
    const isIdle = (at: number): boolean => {
      const values = column(at).sort((one, other) => one - other);
      const median = values[values.length >> 1];
      return mean(values.map((value) => Number(value === median))) > IDLE_SHARE;
    };
    const live = Array.from({ length: size }, (_, at) => at).filter((at) => !isIdle(at));
    this.live = live.length > 0 ? live : [0];
    this.inputs = [...this.live, ...Array.from({ length: means.length - size }, (_, at) => size + at)];
    this.network = new Network({
      ...RECIPE_OF_FORECASTER,
      runTicks: this.runTicks,
      stepSizes: Float32Array.from(this.live, (at) => this.basis.step[at] / this.basis.scale[at]),
      importances: Float32Array.from(this.live, (at) => (stillShare(at) > 0.5 ? EVENT_IMPORTANCE : 1)),
      actionFeatures: means.length - size,
    });
    this.add(first);
  }

  /** For each layer of the network: where each of its weights stands in the model's layer, and that layer's size. */
  private places(): { indices: number[]; size: number }[] {
    const { widths } = RECIPE_OF_FORECASTER;
    const inputs = this.basis.mean.length;
    const upTo = (length: number, first = 0): number[] => Array.from({ length }, (_, at) => first + at);
    return [...widths, this.size].map((width, layer) => {
      const later = 1 + sum(widths.slice(0, layer));
      const columns = layer < widths.length ? upTo(width) : this.live;
      return {
        indices: [...this.inputs, ...upTo(later, inputs)].flatMap((row) =>
          columns.map((column) => row * width + column),
        ),
        size: (inputs + later) * width,
      };
    });
  }

  /** How many weights the network has, which the cost of a step is in proportion to. */
  get weights(): number {
    return sum(this.network.weights().map(({ length }) => length));
  }

  add(episodes: readonly Transitions[]): void {
    const { size, stride } = this;
    const { mean, scale, choices } = this.basis;
    const { inputs } = this;
    const whole = new Float32Array(mean.length);
    for (const raw of episodes.map(numbersOf)) {
      const own = new Float32Array((raw.length / stride) * inputs.length);
      for (let [from, to] = [0, 0]; from < raw.length; from += stride) {
        whole.set(raw.subarray(from, from + size));
        whole.set(featuresOf(choices, raw, from + size), size);
        for (const at of inputs) own[to++] = (whole[at] - mean[at]) / scale[at];
      }
      this.episodes.push(own);
    }
  }

  /** Trains on all episodes so far, from these weights or else from random ones, and gives the new weights. */
  async fit(
    from: Forecaster["layers"] | undefined,
    { steps, peakRate }: { readonly steps: number; readonly peakRate: number },
    random: () => number,
    pause: () => Promise<void>,
  ): Promise<Float32Array[]> {
    const { network, episodes, runTicks } = this;
    const [width, places] = [this.inputs.length, this.places()];
    const numbers = new Float32Array(sum(episodes.map(({ length }) => length)));
    const starts: number[] = [];
    let filled = 0;
    for (const own of episodes) {
      numbers.set(own, filled);
      for (let tick = 0; tick < own.length / width - runTicks; tick++) starts.push(filled / width + tick);
      filled += own.length;
    }
    if (from)
      network.setWeights(
        places.map(({ indices }, layer) => Float32Array.from(indices, (at) => from[layer][at])),
      );
    else network.randomize(random);
    const ticks = { numbers, starts: Int32Array.from(starts) };
    for (const _ of network.train(ticks, steps, peakRate, random)) await pause();
    return network.weights().map((trained, layer) => {
      const weights = new Float32Array(places[layer].size);
      for (const [index, at] of places[layer].indices.entries()) weights[at] = trained[index];
      return weights;
    });
  }

  /**
   * The mean error of a forecast over its whole delay, in episodes that the model has not learnt from, as a share of the
   * error of taking the observation as it is. Null where no episode is long enough, or nothing changes.
   */
  errorShare(model: Forecaster, episodes: readonly Transitions[]): number | null {
    const [{ size, stride }, { delayTicks }] = [this, model.about];
    const starts = episodes
      .map(numbersOf)
      .flatMap((own) =>
        Array.from({ length: Math.max(0, own.length / stride - delayTicks) }, (_, tick) =>
          own.subarray(tick * stride),
        ),
      );
    let [forecast, unchanged] = [0, 0];
    for (let index = 0; index < starts.length; index += Math.ceil(starts.length / MEASURED_FORECASTS)) {
      const own = starts[index];
      let state: Float32Array = own.subarray(0, size);
      for (let tick = 0; tick < delayTicks; tick++)
        state = stepState(model, state, own.subarray(tick * stride + size));
      for (let at = 0; at < size; at++) {
        const truth = own[delayTicks * stride + at];
        forecast += Math.abs(state[at] - truth) / model.scale[at];
        unchanged += Math.abs(own[at] - truth) / model.scale[at];
      }
    }
    return definedOrNull(forecast / unchanged);
  }
}
