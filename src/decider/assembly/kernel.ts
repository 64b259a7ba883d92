// The decider's forward pass, backward pass and Adam step. ../network.ts is the only caller.
import {
  CONTEXT_BIAS,
  CONTEXT_UNITS,
  CONTEXT_WEIGHT,
  EMBED_BIAS,
  EMBED_UNITS,
  EMBED_WEIGHT,
  FEATURES,
  FIRST_OVERLAP,
  GRADIENT_AT,
  INPUT_ROWS_AT,
  INPUT_VALUES_AT,
  MAX_CANDIDATES,
  OVERLAP_FEATURES,
  OVERLAPS_AT,
  PARAMETER_BYTES,
  PRIVATE_AT,
  SCORE_BIAS,
  SCORE_WEIGHT,
  SCORES_AT,
  SLOPES_AT,
  WEIGHTS_AT,
} from "../layout";
import { adamChange } from "./adam";
import { addRows, addScaled, dot, listPositive, relu, sumLanes } from "./vectors";

const EMBED_BYTES: u32 = EMBED_UNITS * 4;
const CONTEXT_BYTES: u32 = CONTEXT_UNITS * 4;

const EMBED_WEIGHT_AT: u32 = WEIGHTS_AT + EMBED_WEIGHT * 4;
const OVERLAP_WEIGHT_AT: u32 = EMBED_WEIGHT_AT + FIRST_OVERLAP * EMBED_BYTES;
const EMBED_BIAS_AT: u32 = WEIGHTS_AT + EMBED_BIAS * 4;
const OWN_WEIGHT_AT: u32 = WEIGHTS_AT + CONTEXT_WEIGHT * 4;
const POOL_WEIGHT_AT: u32 = OWN_WEIGHT_AT + EMBED_UNITS * CONTEXT_BYTES;
const CONTEXT_BIAS_AT: u32 = WEIGHTS_AT + CONTEXT_BIAS * 4;
const SCORE_WEIGHT_AT: u32 = WEIGHTS_AT + SCORE_WEIGHT * 4;
const SCORE_BIAS_AT: u32 = WEIGHTS_AT + SCORE_BIAS * 4;

// From a weight to its gradient, and to Adam's running means of that gradient and of its square.
const TO_GRADIENT: u32 = GRADIENT_AT - WEIGHTS_AT;
const TO_MEAN: u32 = PRIVATE_AT - WEIGHTS_AT;
const TO_SQUARE: u32 = TO_MEAN + PARAMETER_BYTES;

// A "slope" is the loss's derivative by an activation. The pool is the mean, then the max, of the embeddings.
const ZEROS: u32 = PRIVATE_AT + 2 * PARAMETER_BYTES;
const SENTENCE_SHARE: u32 = ZEROS + EMBED_BYTES;
const SENTENCE_SLOPE: u32 = SENTENCE_SHARE + EMBED_BYTES;
const EMBED_SLOPE: u32 = SENTENCE_SLOPE + EMBED_BYTES;
const POOL: u32 = EMBED_SLOPE + EMBED_BYTES;
const POOL_SLOPE: u32 = POOL + 2 * EMBED_BYTES;
const POOL_SHARE: u32 = POOL_SLOPE + 2 * EMBED_BYTES;
const POOL_SHARE_SLOPE: u32 = POOL_SHARE + CONTEXT_BYTES;
const ACTIVE_ROWS: u32 = POOL_SHARE_SLOPE + CONTEXT_BYTES;
const ACTIVE_VALUES: u32 = ACTIVE_ROWS + 2 * EMBED_BYTES;
const FEATURE_MET: u32 = ACTIVE_VALUES + 2 * EMBED_BYTES;
const RECORDS: u32 = FEATURE_MET + ((FEATURES + 63) & ~63);

// One record per candidate.
const SHARE: u32 = 0;
const SHARE_SLOPE: u32 = SHARE + EMBED_BYTES;
const EMBEDDING: u32 = SHARE_SLOPE + EMBED_BYTES;
const CONTEXT: u32 = EMBEDDING + EMBED_BYTES;
const RECORD_BYTES: u32 = CONTEXT + CONTEXT_BYTES;

memory.grow(i32((RECORDS + MAX_CANDIDATES * RECORD_BYTES) >> 16) + 1);

function recordOf(candidate: u32): u32 {
  return RECORDS + candidate * RECORD_BYTES;
}

/** out = start + the first layer's rows for the input. */
function embedInput(out: u32, start: u32, features: u32): void {
  addRows(out, start, EMBED_WEIGHT_AT, EMBED_BYTES, INPUT_ROWS_AT, INPUT_VALUES_AT, features);
}

/** out = start + vector · matrix, passing over the entries that ReLU has set to zero. */
function applyContext(out: u32, start: u32, vector: u32, size: u32, matrix: u32): void {
  const active = listPositive(vector, size, ACTIVE_ROWS, ACTIVE_VALUES);
  addRows(out, start, matrix, CONTEXT_BYTES, ACTIVE_ROWS, ACTIVE_VALUES, active);
}

/** Takes the input as a candidate's features, and keeps its share of the first layer for every later sentence. */
export function embedCandidate(candidate: u32, features: u32): void {
  embedInput(recordOf(candidate) + SHARE, EMBED_BIAS_AT, features);
}

/** Takes the input as a sentence's features, and scores the candidates. */
export function forward(features: u32, candidates: u32): void {
  embedInput(SENTENCE_SHARE, ZEROS, features);

  // embed and pool
  const perCandidate = f32x4.splat(1 / f32(candidates));
  for (let at: u32 = 0; at < EMBED_BYTES; at += 16) {
    const sentence = v128.load(at, SENTENCE_SHARE);
    const weight0 = v128.load(at, OVERLAP_WEIGHT_AT);
    const weight1 = v128.load(at, OVERLAP_WEIGHT_AT + EMBED_BYTES);
    const weight2 = v128.load(at, OVERLAP_WEIGHT_AT + 2 * EMBED_BYTES);
    const weight3 = v128.load(at, OVERLAP_WEIGHT_AT + 3 * EMBED_BYTES);
    let total = f32x4.splat(0);
    let largest = total;
    for (let candidate: u32 = 0; candidate < candidates; candidate++) {
      const unit = recordOf(candidate) + at;
      const overlaps = candidate * OVERLAP_FEATURES * 4;
      let sum = f32x4.add(sentence, v128.load(unit, SHARE));
      sum = f32x4.add(sum, f32x4.mul(weight0, v128.load32_splat(overlaps, OVERLAPS_AT)));
      sum = f32x4.add(sum, f32x4.mul(weight1, v128.load32_splat(overlaps, OVERLAPS_AT + 4)));
      sum = f32x4.add(sum, f32x4.mul(weight2, v128.load32_splat(overlaps, OVERLAPS_AT + 8)));
      sum = relu(f32x4.add(sum, f32x4.mul(weight3, v128.load32_splat(overlaps, OVERLAPS_AT + 12))));
      v128.store(unit, sum, EMBEDDING);
      total = f32x4.add(total, sum);
      largest = f32x4.pmax(largest, sum);
    }
    v128.store(at, f32x4.mul(total, perCandidate), POOL);
    v128.store(at, largest, POOL + EMBED_BYTES);
  }

  // score each candidate in the context of the pool
  applyContext(POOL_SHARE, CONTEXT_BIAS_AT, POOL, 2 * EMBED_BYTES, POOL_WEIGHT_AT);
  for (let candidate: u32 = 0; candidate < candidates; candidate++) {
    const record = recordOf(candidate);
    applyContext(record + CONTEXT, POOL_SHARE, record + EMBEDDING, EMBED_BYTES, OWN_WEIGHT_AT);
    let score = f32x4.splat(0);
    for (let at: u32 = 0; at < CONTEXT_BYTES; at += 16) {
      score = f32x4.add(
        score,
        f32x4.mul(relu(v128.load(record + at, CONTEXT)), v128.load(at, SCORE_WEIGHT_AT)),
      );
    }
    store<f32>(candidate << 2, sumLanes(score) + load<f32>(SCORE_BIAS_AT), SCORES_AT);
  }
}

/** The way back through `applyContext`: adds to the matrix's gradient, and writes the vector's slope to `out`. */
function undoContext(out: u32, slope: u32, vector: u32, size: u32, matrix: u32): void {
  const active = listPositive(vector, size, ACTIVE_ROWS, ACTIVE_VALUES);
  memory.fill(out, 0, size);
  for (let entry: u32 = 0; entry < active << 2; entry += 4) {
    const row = load<u32>(entry, ACTIVE_ROWS);
    const weights = matrix + row * CONTEXT_BYTES;
    addScaled(weights + TO_GRADIENT, slope, load<f32>(entry, ACTIVE_VALUES), CONTEXT_BYTES);
    store<f32>(out + (row << 2), dot(weights, slope, CONTEXT_BYTES));
  }
}

function addFeatureGradient(feature: u32, value: f32, slope: u32): void {
  addScaled(EMBED_WEIGHT_AT + feature * EMBED_BYTES + TO_GRADIENT, slope, value, EMBED_BYTES);
  store<bool>(feature, true, FEATURE_MET);
}

function addInputGradient(features: u32, slope: u32): void {
  for (let entry: u32 = 0; entry < features << 2; entry += 4) {
    addFeatureGradient(load<u32>(entry, INPUT_ROWS_AT), load<f32>(entry, INPUT_VALUES_AT), slope);
  }
}

/** Adds the latest forward pass's gradient, given each score's slope. It uses up that pass's activations. */
export function backward(features: u32, candidates: u32): void {
  const zero = f32x4.splat(0);

  // the score layer: each context is replaced by its slope
  memory.fill(POOL_SHARE_SLOPE, 0, CONTEXT_BYTES);
  for (let candidate: u32 = 0; candidate < candidates; candidate++) {
    const context = recordOf(candidate) + CONTEXT;
    const scoreSlope = load<f32>(candidate << 2, SLOPES_AT);
    const slope = f32x4.splat(scoreSlope);
    store<f32>(SCORE_BIAS_AT + TO_GRADIENT, load<f32>(SCORE_BIAS_AT + TO_GRADIENT) + scoreSlope);
    for (let at: u32 = 0; at < CONTEXT_BYTES; at += 16) {
      const weight = SCORE_WEIGHT_AT + at;
      const unit = relu(v128.load(context + at));
      v128.store(weight, f32x4.add(v128.load(weight, TO_GRADIENT), f32x4.mul(slope, unit)), TO_GRADIENT);
      v128.store(context + at, v128.and(f32x4.mul(slope, v128.load(weight)), f32x4.gt(unit, zero)));
    }
    addScaled(POOL_SHARE_SLOPE, context, 1, CONTEXT_BYTES);
  }
  addScaled(CONTEXT_BIAS_AT + TO_GRADIENT, POOL_SHARE_SLOPE, 1, CONTEXT_BYTES);
  undoContext(POOL_SLOPE, POOL_SHARE_SLOPE, POOL, 2 * EMBED_BYTES, POOL_WEIGHT_AT);

  // the context layer and the pool
  const perCandidate = f32x4.splat(1 / f32(candidates));
  memory.fill(SENTENCE_SLOPE, 0, EMBED_BYTES);
  for (let candidate: u32 = 0; candidate < candidates; candidate++) {
    const record = recordOf(candidate);
    // Most candidates were never sampled, and nothing comes back through their contexts.
    if (load<f32>(candidate << 2, SLOPES_AT) === 0) memory.fill(EMBED_SLOPE, 0, EMBED_BYTES);
    else undoContext(EMBED_SLOPE, record + CONTEXT, record + EMBEDDING, EMBED_BYTES, OWN_WEIGHT_AT);
    for (let at: u32 = 0; at < EMBED_BYTES; at += 16) {
      const unit = v128.load(record + at, EMBEDDING);
      // Of candidates that tie for the max, the first takes its slope.
      const isLargest = f32x4.eq(unit, v128.load(at, POOL + EMBED_BYTES));
      const maxSlope = v128.load(at, POOL_SLOPE + EMBED_BYTES);
      v128.store(at, v128.andnot(maxSlope, isLargest), POOL_SLOPE + EMBED_BYTES);
      const pooled = f32x4.add(
        f32x4.mul(v128.load(at, POOL_SLOPE), perCandidate),
        v128.and(maxSlope, isLargest),
      );
      v128.store(
        at,
        v128.and(f32x4.add(v128.load(at, EMBED_SLOPE), pooled), f32x4.gt(unit, zero)),
        EMBED_SLOPE,
      );
    }
    addScaled(SENTENCE_SLOPE, EMBED_SLOPE, 1, EMBED_BYTES);
    addScaled(record + SHARE_SLOPE, EMBED_SLOPE, 1, EMBED_BYTES);
    for (let overlap: u32 = 0; overlap < u32(OVERLAP_FEATURES); overlap++) {
      const value = load<f32>((candidate * OVERLAP_FEATURES + overlap) << 2, OVERLAPS_AT);
      addFeatureGradient(FIRST_OVERLAP + overlap, value, EMBED_SLOPE);
    }
  }
  addScaled(EMBED_BIAS_AT + TO_GRADIENT, SENTENCE_SLOPE, 1, EMBED_BYTES);
  addInputGradient(features, SENTENCE_SLOPE);
}

/** Takes the input as a candidate's features, and adds the gradient that `backward` has gathered for its share. */
export function settleCandidate(candidate: u32, features: u32): void {
  const slope = recordOf(candidate) + SHARE_SLOPE;
  addInputGradient(features, slope);
  memory.fill(slope, 0, EMBED_BYTES);
}

function adamRange(from: u32, to: u32, rate: f32, squareScale: f32): void {
  for (let at = from; at < to; at += 16) {
    const change = inline.always(
      adamChange(v128.load(at, TO_GRADIENT), at + TO_MEAN, at + TO_SQUARE, rate, squareScale),
    );
    v128.store(at, f32x4.sub(v128.load(at), change));
    v128.store(at, f32x4.splat(0), TO_GRADIENT);
  }
}

let meanDecay: f64 = 1;
let squareDecay: f64 = 1;

/** One step of Adam, which also clears the gradient. */
export function adam(learningRate: f64): void {
  meanDecay *= 0.9;
  squareDecay *= 0.999;
  const rate = f32(learningRate / (1 - meanDecay));
  const squareScale = f32(1 / (1 - squareDecay));
  // Adam would leave the row of a feature that has never occurred exactly as it is.
  for (let feature: u32 = 0; feature < u32(FEATURES); feature++) {
    const row = EMBED_WEIGHT_AT + feature * EMBED_BYTES;
    if (load<bool>(feature, FEATURE_MET)) adamRange(row, row + EMBED_BYTES, rate, squareScale);
  }
  adamRange(EMBED_BIAS_AT, WEIGHTS_AT + PARAMETER_BYTES, rate, squareScale);
}
