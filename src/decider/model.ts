import { createRandom } from "../engine/random.js";
import type { SeedRange } from "../io/seeds.js";
import { hashSentence } from "./encoder.js";
import * as layout from "./layout.js";

export interface ModelMetadata {
  readonly scene: string;
  /** Which of the scene's sentences the model reads. */
  readonly sentenceStyle: string;
  /** How many of its own last decisions it reads after that sentence. The default is none. */
  readonly lastDecisions?: number;
  /** Every game seed that was used for training, validation, calibration or collection. */
  readonly seeds: readonly SeedRange[];
  /** The settings that rebuild the model. */
  readonly recipe: Readonly<Record<string, string | number | boolean>>;
}

/** Where a model's examples came from. */
export type ModelOrigin = Omit<ModelMetadata, "recipe"> & Partial<Pick<ModelMetadata, "recipe">>;

/** A decider's weights, with what they were trained on. */
export interface Model {
  readonly weights: Float32Array;
  readonly temperature: number;
  readonly metadata: ModelMetadata;
  /** The distinct hashes of the training sentences, in rising order. */
  readonly sentenceHashes: Uint32Array;
}

function layer(name: string, start: number, inputs: number, outputs: number) {
  const biasStart = start + inputs * outputs;
  return [
    { name: `${name}.weight`, shape: [inputs, outputs], start, end: biasStart, inputs },
    { name: `${name}.bias`, shape: [outputs], start: biasStart, end: biasStart + outputs, inputs },
  ];
}

/** The tensors, as ranges of `Model.weights`. */
export const TENSORS = [
  ...layer("embed", layout.EMBED_WEIGHT, layout.FEATURES, layout.EMBED_UNITS),
  ...layer("context", layout.CONTEXT_WEIGHT, 3 * layout.EMBED_UNITS, layout.CONTEXT_UNITS),
  ...layer("score", layout.SCORE_WEIGHT, layout.CONTEXT_UNITS, 1),
];

/** The model that training starts from: uniform within ±1/√inputs, as PyTorch's linear layers are. */
export function untrainedModel(trainingSeed: number, origin: ModelOrigin): Model {
  const random = createRandom(trainingSeed, "decider weights");
  const weights = new Float32Array(layout.PARAMETERS);
  for (const { start, end, inputs } of TENSORS) {
    for (let index = start; index < end; index++) weights[index] = (2 * random() - 1) / Math.sqrt(inputs);
  }
  const metadata = { ...origin, recipe: { trainingSeed, steps: 0, ...origin.recipe } };
  return { weights, temperature: 1, metadata, sentenceHashes: new Uint32Array() };
}

/** Whether the sentence is in the model's training part. Hashes collide, so about 1 new sentence in 50,000 passes. */
export function seenInTraining({ sentenceHashes }: Model, sentence: string): boolean {
  const hash = hashSentence(sentence);
  let low = 0;
  let high = sentenceHashes.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sentenceHashes[middle] < hash) low = middle + 1;
    else high = middle;
  }
  return sentenceHashes[low] === hash;
}
