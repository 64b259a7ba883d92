// Trains the network of model.ts on runs of steps, each forecast from the one before.

import { randomIndex } from "../engine/random.js";
import { sum } from "../stats/moments.js";
import { columnsIn, Matrices, type Matrix, padded, rowsIn } from "./matrices.js";
import { MOST_DEVIATIONS } from "./model.js";

/** Standardised ticks, one after another. Each is a state, and then the features of the action that was taken in it. */
export interface Ticks {
  readonly numbers: Float32Array;
  /** The ticks after which a whole run follows within the same episode. */
  readonly starts: Int32Array;
}

export interface Design {
  /** For each component of a state: the size of its usual step, in standard deviations. It is 0 for a constant one. */
  readonly stepSizes: Float32Array;
  /** How much each component counts in the loss. The default is 1. */
  readonly importances?: Float32Array;
  readonly actionFeatures: number;
  readonly widths: readonly number[];
  readonly batch: number;
  readonly runTicks: number;
}

interface Layer {
  readonly weights: Matrix;
  readonly transposed: Matrix;
  readonly gradient: Matrix;
  readonly mean: Matrix;
  readonly square: Matrix;
}

/** The Huber loss is quadratic within this many standard deviations. */
const HUBER_DEVIATIONS = 0.02;
/** A run through a fall or an impact can have a huge gradient. Without these two, later rounds diverged. */
const [MOST_USUAL_NORMS, WEIGHT_DECAY] = [1.5, 0.03];
const STEPS_PER_YIELD = 20;
const WARM_UP_SHARE = 0.05;

export class Network {
  private readonly memory = new Matrices();
  private readonly layers: readonly Layer[];
  /** A row for each tick of each run: the inputs, and then each hidden layer's units. A layer reads all before its own. */
  private readonly units: Matrix;
  private readonly derivatives: Matrix;
  /** A "slope" is the loss's derivative by a unit's sum, or by an output. */
  private readonly slopes: Matrix;
  private readonly outputs: Matrix;
  private readonly states: Float32Array;
  private readonly inputs: number;

  constructor(private readonly design: Design) {
    const { stepSizes, actionFeatures, widths, batch, runTicks } = design;
    const { memory } = this;
    this.inputs = stepSizes.length + actionFeatures + 1;
    let width = padded(this.inputs);
    this.layers = [...widths, padded(stepSizes.length)].map((outputs, index) => {
      const [weights, gradient, mean, square] = Array.from({ length: 4 }, () =>
        memory.create(width, outputs),
      );
      const transposed = memory.create(outputs, width);
      if (index < widths.length) width += outputs;
      return { weights, transposed, gradient, mean, square };
    });
    [this.units, this.derivatives, this.slopes] = Array.from({ length: 3 }, () =>
      memory.create(runTicks * batch, width),
    );
    this.outputs = memory.create(runTicks * batch, padded(stepSizes.length));
    this.states = new Float32Array(batch * stepSizes.length);
  }

  /** Each weight of a model's layers, with its place in the memory. The model has no padding. */
  private *places(): Generator<[layer: number, index: number, at: number]> {
    const [inputs, last] = [this.inputs, this.layers.length - 1];
    for (const [layer, { weights }] of this.layers.entries()) {
      const columns = layer === last ? this.design.stepSizes.length : weights.columns;
      let index = 0;
      for (let row = 0; row < weights.rows; row = row + 1 === inputs ? padded(inputs) : row + 1)
        for (let column = 0; column < columns; column++)
          yield [layer, index++, weights.at + row * weights.stride + column];
    }
  }

  private read(offset: (layer: Layer) => number): Float32Array[] {
    const found = this.layers.map((): number[] => []);
    for (const [layer, , at] of this.places())
      found[layer].push(this.memory.numbers[at + offset(this.layers[layer])]);
    return found.map((numbers) => Float32Array.from(numbers));
  }

  weights(): Float32Array[] {
    return this.read(() => 0);
  }

  /** That of the latest `measure`. */
  gradient(): Float32Array[] {
    return this.read(({ weights, gradient }) => gradient.at - weights.at);
  }

  setWeights(layers: readonly Float32Array[]): void {
    for (const [layer, index, at] of this.places()) this.memory.numbers[at] = layers[layer][index];
  }

  /** The last layer starts at 0, which forecasts no change. */
  randomize(random: () => number): void {
    for (const [layer, , at] of this.places()) {
      const range = layer < this.design.widths.length ? Math.sqrt(3 / this.layers[layer].weights.rows) : 0;
      this.memory.numbers[at] = range * (2 * random() - 1);
    }
  }

  /** The mean loss of the runs from these ticks. It leaves the gradient too. */
  measure(ticks: Ticks, starts: Int32Array): number {
    const { memory, layers, units, slopes, outputs } = this;
    const { runTicks } = this.design;
    let loss = 0;
    for (let tick = 0; tick < runTicks; tick++) loss += this.forward(ticks, starts, tick);
    for (const { transposed, weights } of layers) memory.transpose(transposed, weights);
    this.states.fill(0);
    for (let tick = runTicks - 1; tick >= 0; tick--) this.backward(tick);
    for (const [index, { gradient }] of layers.entries()) {
      const own = index === layers.length - 1 ? outputs : columnsIn(slopes, gradient.rows, gradient.columns);
      memory.clear(gradient);
      // A batch at a time, which stays in the cache.
      for (let first = 0; first < units.rows; first += starts.length)
        memory.addProduct(
          gradient,
          rowsIn(units, first, starts.length),
          rowsIn(own, first, starts.length),
          true,
        );
    }
    return loss;
  }

  /** Takes each run's state one tick on. The outputs are replaced by the slopes of that tick's loss by the new state. */
  private forward({ numbers: data }: Ticks, starts: Int32Array, tick: number): number {
    const { memory, layers, states } = this;
    const { stepSizes, importances, actionFeatures, batch, runTicks } = this.design;
    const [{ numbers }, size] = [memory, stepSizes.length];
    const stride = size + actionFeatures;
    const [units, derivatives, outputs] = [this.units, this.derivatives, this.outputs].map((all) =>
      rowsIn(all, tick * batch, batch),
    );
    for (let run = 0; run < batch; run++) {
      const from = (starts[run] + tick) * stride;
      const row = units.at + run * units.stride;
      for (let at = 0; at < size; at++) {
        if (tick === 0) states[run * size + at] = data[from + at];
        const state = states[run * size + at];
        numbers[row + at] = Math.abs(state) > MOST_DEVIATIONS ? Math.sign(state) * MOST_DEVIATIONS : state;
      }
      for (let at = size; at < stride; at++) numbers[row + at] = data[from + at];
      numbers[row + stride] = 1;
    }
    for (const { weights } of layers.slice(0, -1)) {
      const own = columnsIn(units, weights.rows, weights.columns);
      memory.setProduct(own, units, weights);
      memory.activate(own, columnsIn(derivatives, weights.rows, weights.columns));
    }
    memory.setProduct(outputs, units, layers[layers.length - 1].weights);

    const share = 1 / (batch * runTicks * size);
    let loss = 0;
    for (let run = 0; run < batch; run++) {
      const truth = (starts[run] + tick + 1) * stride;
      const row = outputs.at + run * outputs.stride;
      for (let at = 0; at < size; at++) {
        const step = stepSizes[at];
        const state = states[run * size + at] + step * numbers[row + at];
        states[run * size + at] = state;
        const error = state - data[truth + at];
        const slope = error / Math.max(Math.abs(error), HUBER_DEVIATIONS);
        const importance = importances ? importances[at] : 1;
        loss += importance * slope * (error - (slope * HUBER_DEVIATIONS) / 2);
        numbers[row + at] = importance * slope * share;
      }
    }
    return loss * share;
  }

  /** `states` holds the slopes by the state after this tick, from the later ticks, and gets those by the one before it. */
  private backward(tick: number): void {
    const { memory, layers, states } = this;
    const { stepSizes, batch } = this.design;
    const [{ numbers }, size] = [memory, stepSizes.length];
    const [units, derivatives, slopes, outputs] = [
      this.units,
      this.derivatives,
      this.slopes,
      this.outputs,
    ].map((all) => rowsIn(all, tick * batch, batch));
    for (let run = 0; run < batch; run++) {
      const row = outputs.at + run * outputs.stride;
      for (let at = 0; at < size; at++) {
        states[run * size + at] += numbers[row + at];
        numbers[row + at] = states[run * size + at] * stepSizes[at];
      }
    }
    memory.setProduct(slopes, outputs, layers[layers.length - 1].transposed);
    for (const { weights, transposed } of layers.slice(0, -1).reverse()) {
      const own = columnsIn(slopes, weights.rows, weights.columns);
      memory.multiplyEach(own, columnsIn(derivatives, weights.rows, weights.columns));
      memory.addProduct(columnsIn(slopes, 0, weights.rows), own, transposed);
    }
    for (let run = 0; run < batch; run++) {
      for (let at = 0; at < size; at++) {
        const place = run * units.stride + at;
        if (Math.abs(numbers[units.at + place]) < MOST_DEVIATIONS)
          states[run * size + at] += numbers[slopes.at + place];
      }
    }
  }

  /** Adam, at a rate that rises to `peakRate` and then falls to 0. It yields now and then, so that it can be interrupted. */
  *train(ticks: Ticks, steps: number, peakRate: number, random: () => number): Generator<void> {
    const { memory, layers } = this;
    const starts = new Int32Array(this.design.batch);
    for (const { mean, square } of layers) for (const moments of [mean, square]) memory.clear(moments);
    let [meanDecay, squareDecay, usualNorm] = [1, 1, 0];
    for (let step = 0; step < steps; step++) {
      for (let run = 0; run < starts.length; run++)
        starts[run] = ticks.starts[randomIndex(random, ticks.starts.length)];
      this.measure(ticks, starts);
      meanDecay *= 0.9;
      squareDecay *= 0.999;
      const done = (step + 1) / (steps + 1);
      const rate = peakRate * Math.min(done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE));
      const norm = Math.sqrt(sum(layers.map(({ gradient }) => memory.sumOfSquares(gradient))));
      const clipped = step === 0 ? norm : Math.min(norm, MOST_USUAL_NORMS * usualNorm);
      usualNorm += Math.max(0.02, 1 / (step + 1)) * (clipped - usualNorm);
      const factors = {
        share: norm === 0 ? 0 : clipped / norm,
        kept: 1 - WEIGHT_DECAY * rate,
        rate: rate / (1 - meanDecay),
        squareScale: 1 / (1 - squareDecay),
      };
      for (const layer of layers) memory.adam(layer, factors);
      if (step % STEPS_PER_YIELD === 0) yield;
    }
  }
}
