import { createRandom, randomIndex } from "../engine/random.js";
import { InputError } from "../io/input-error.js";
import { BestStep } from "./best-step.js";
import { sampleBrierSlopes } from "./brier.js";
import { hashSentence } from "./encoder.js";
import { type Example, mergeRepeats, type Part } from "./examples.js";
import { type Assessment, assess, fitTemperature } from "./held-out.js";
import { type Model, type ModelOrigin, untrainedModel } from "./model.js";
import { Network } from "./network.js";
import { softmax } from "./softmax.js";

/**
 * The training seed and the steps are the paper's, and the defaults of `FitOptions`. The paper gives no batch size or
 * learning rate, so those are our choice.
 */
export const RECIPE = {
  trainingSeed: 31,
  steps: 2500,
  batchSize: 32,
  learningRate: 0.001,
  samplesPerRow: 8,
  validateEvery: 100,
} as const;

export interface FitOptions extends ModelOrigin {
  /** Draws the first weights, the batches and the loss's samples. */
  readonly trainingSeed?: number;
  readonly steps?: number;
  /** Lowers the learning rate evenly to 0. Labels in hindsight are noisy, and a steady rate would keep chasing them. */
  readonly anneals?: boolean;
}

export interface FitReport {
  readonly rows: Readonly<Record<Part, number>>;
  /** The step with the lowest validation Brier score, whose weights are kept. */
  readonly bestStep: number;
  readonly temperature: number;
  /** Of the kept weights, at that temperature. */
  readonly validation: Assessment;
}

export interface Fit {
  readonly model: Model;
  readonly report: FitReport;
}

function splitParts(examples: readonly Example[]): Record<Part, Example[]> {
  const parts: Record<Part, Example[]> = { training: [], validation: [], calibration: [] };
  for (const example of examples) {
    const { sentence, candidates, label, part } = example;
    if (!candidates[label]) {
      throw new InputError(
        `The label of "${sentence}" is ${label}, but it has ${candidates.length} candidates.`,
      );
    }
    parts[part].push(example);
  }
  for (const [part, rows] of Object.entries(parts)) {
    if (rows.length === 0) throw new InputError(`Training needs ${part} examples, but there are none.`);
  }
  return parts;
}

function hashSentences(examples: readonly Example[]): Uint32Array {
  const hashes = new Uint32Array(examples.map(({ sentence }) => hashSentence(sentence))).sort();
  return hashes.filter((hash, index) => index === 0 || hash !== hashes[index - 1]);
}

/** `fitModel` in stages. It yields the step at each checkpoint, so that a caller can show progress or stop. */
export function* fitInStages(examples: readonly Example[], options: FitOptions): Generator<number, Fit> {
  const {
    trainingSeed = RECIPE.trainingSeed,
    steps = RECIPE.steps,
    anneals = false,
    recipe,
    ...origin
  } = options;
  const { training, validation, calibration } = splitParts(examples);
  const heldOut = mergeRepeats(validation);
  const batches = createRandom(trainingSeed, "decider batches");
  const samples = createRandom(trainingSeed, "decider samples");
  const { weights } = untrainedModel(trainingSeed, origin);
  const checkpoints = new BestStep(heldOut, { step: 0, weights });

  // descend, and keep the weights that validate best
  const network = new Network(weights);
  for (let step = 1; step <= steps; step++) {
    for (let row = 0; row < RECIPE.batchSize; row++) {
      const { sentence, candidates, label } = training[randomIndex(batches, training.length)];
      const probabilities = softmax(network.forward(sentence, candidates), candidates.length, 1);
      const slopes = sampleBrierSlopes(probabilities, label, RECIPE.samplesPerRow, samples);
      if (slopes) network.backward(slopes.map((slope) => slope / RECIPE.batchSize));
    }
    network.step(RECIPE.learningRate * (anneals ? 1 - (step - 1) / steps : 1));
    if (step % RECIPE.validateEvery !== 0 && step < steps) continue;
    checkpoints.offer({ step, weights: network.copyWeights() });
    yield step;
  }

  // calibrate
  const best = checkpoints.find();
  network.setWeights(best.weights);
  const temperature = fitTemperature(network, mergeRepeats(calibration));
  return {
    model: {
      weights: best.weights,
      temperature,
      metadata: { ...origin, recipe: { ...RECIPE, trainingSeed, steps, ...recipe } },
      sentenceHashes: hashSentences(training),
    },
    report: {
      rows: { training: training.length, validation: validation.length, calibration: calibration.length },
      bestStep: best.step,
      temperature,
      validation: assess(network, heldOut, temperature),
    },
  };
}

/** Trains a decider from scratch. The result is a pure function of the examples, their order and the options. */
export function fitModel(examples: readonly Example[], options: FitOptions): Fit {
  const stages = fitInStages(examples, options);
  for (;;) {
    const stage = stages.next();
    if (stage.done) return stage.value;
  }
}
