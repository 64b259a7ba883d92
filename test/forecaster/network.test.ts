import fc from "fast-check";
import { expect, test } from "vitest";
import { createRandom } from "../../src/engine/random.js";
import { stepState } from "../../src/forecaster/model.js";
import { Network } from "../../src/forecaster/network.js";

function example(seed, size, actionFeatures, runTicks) {
  const random = createRandom(seed, "test");
  const draw = (length, range) => Float32Array.from({ length }, () => range * (2 * random() - 1));
  const stepSizes = draw(size, 0.2).map((step) => 0.3 + step);
  const network = new Network({ stepSizes, actionFeatures, widths: [8, 16], batch: 4, runTicks });
  const weights = network.weights().map(({ length }) => draw(length, 0.5));
  network.setWeights(weights);
  const ticks = { numbers: draw(12 * (size + actionFeatures), 2), starts: Int32Array.of(0, 2, 3, 7) };
  return { network, weights, ticks, stepSizes, random };
}

const shapes = [
  fc.nat(),
  fc.integer({ min: 1, max: 11 }),
  fc.integer({ min: 1, max: 3 }),
  fc.integer({ min: 1, max: 4 }),
];

test("the gradient through a run of ticks equals finite differences", () => {
  fc.assert(
    fc.property(...shapes, (seed, size, features, runTicks) => {
      const { network, weights, ticks, random } = example(seed, size, features, runTicks);
      network.measure(ticks, ticks.starts);
      for (const [layer, gradient] of network.gradient().entries()) {
        // Along the gradient itself and some noise, so that every weight counts and rounding does not.
        const norm = Math.hypot(...gradient);
        const direction = gradient.map(
          (slope) => slope / norm + (random() - 0.5) / Math.sqrt(gradient.length),
        );
        const lossAt = (distance) => {
          network.setWeights(
            weights.with(
              layer,
              weights[layer].map((weight, at) => weight + distance * direction[at]),
            ),
          );
          return network.measure(ticks, ticks.starts);
        };
        const expected = gradient.reduce((total, slope, at) => total + slope * direction[at], 0);
        expect(Math.abs((lossAt(0.002) - lossAt(-0.002)) / 0.004 - expected)).toBeLessThan(
          0.01 * norm + 1e-4,
        );
      }
    }),
    { numRuns: 40 },
  );
});

test("the loss is that of the model's own forward pass", () => {
  fc.assert(
    fc.property(...shapes, (seed, size, features, runTicks) => {
      const { network, weights, ticks, stepSizes } = example(seed, size, features, runTicks);
      const width = size + features;
      const filled = (length, value) => new Float32Array(length).fill(value);
      const model = {
        about: { choices: new Array(features).fill(null) },
        ...{ mean: filled(width, 0), scale: filled(width, 1), step: stepSizes, layers: weights },
        ...{ low: filled(size, -1e9), high: filled(size, 1e9), whole: filled(size, 0) },
      };
      let total = 0;
      for (const start of ticks.starts) {
        const row = (tick) => ticks.numbers.subarray((start + tick) * width, (start + tick + 1) * width);
        let state = row(0).subarray(0, size);
        for (let tick = 0; tick < runTicks; tick++) {
          state = stepState(model, state, row(tick).subarray(size));
          for (const [at, value] of state.entries()) {
            const error = Math.abs(value - row(tick + 1)[at]);
            total += error > 0.02 ? error - 0.01 : (error * error) / 0.04;
          }
        }
      }
      expect(network.measure(ticks, ticks.starts)).toBeCloseTo(total / (4 * runTicks * size), 4);
    }),
    { numRuns: 40 },
  );
});
