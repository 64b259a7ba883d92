import { Matrix } from "ml-matrix";
import { encodeCandidate, encodeSentence } from "../../src/decider/encoder.js";
import { partOf } from "../../src/decider/examples.js";
import { TENSORS, untrainedModel } from "../../src/decider/model.js";
import { createRandom, randomIndex } from "../../src/engine/random.js";

export const ORIGIN = { scene: "doors", sentenceStyle: "plain", seeds: [{ first: 1, last: 30 }] };
export const COLOURS = ["red", "green", "blue", "amber", "white"];

export const described = (descriptions) => descriptions.map((description) => ({ name: "door", description }));
export const DOORS = described(COLOURS.map((colour) => `open the ${colour} door`));

/** Random weights, large enough for scores to differ by about 1. */
export function livelyModel(seed = 1) {
  const model = untrainedModel(seed, ORIGIN);
  return { ...model, weights: model.weights.map((weight) => weight * 6) };
}

/** The key's colour names the door, and a share of the labels is drawn at random. */
export function doorExamples(count, noise = 0) {
  const random = createRandom(5, "doors");
  return Array.from({ length: count }, (_, index) => {
    const key = randomIndex(random, 5);
    const sentence = `key ${COLOURS[key]} | room ${randomIndex(random, 20)}`;
    return {
      sentence,
      candidates: DOORS,
      label: random() < noise ? randomIndex(random, 5) : key,
      part: partOf(index),
    };
  });
}

/** One row of 1,785 features per candidate. */
export function denseFeatures(sentence, candidates) {
  const encoded = candidates.map(({ description }) => encodeCandidate(description));
  const own = { rows: new Uint32Array(1024), values: new Float32Array(1024) };
  const overlaps = new Float32Array(4 * candidates.length);
  const count = encodeSentence(sentence, encoded, own, overlaps);
  return encoded.map(({ rows, values }, candidate) => {
    const dense = new Float64Array(1785);
    for (let entry = 0; entry < count; entry++) dense[own.rows[entry]] = own.values[entry];
    for (const [entry, row] of rows.entries()) dense[row] = values[entry];
    dense.set(overlaps.subarray(4 * candidate, 4 * candidate + 4), 1781);
    return [...dense];
  });
}

/** The network as the paper draws it, in dense double-precision matrices. */
export function referenceScores(weights, sentence, candidates) {
  const tensors = TENSORS.map(({ shape, start, end }) =>
    Matrix.from1DArray(shape.length > 1 ? shape[0] : 1, shape.at(-1), weights.subarray(start, end)),
  );
  const linear = (rows, layer) =>
    new Matrix(rows).mmul(tensors[2 * layer]).addRowVector(tensors[2 * layer + 1]);
  const relu = (matrix) => matrix.to2DArray().map((row) => row.map((value) => Math.max(0, value)));
  const embedded = relu(linear(denseFeatures(sentence, candidates), 0));
  const pool = [...new Matrix(embedded).mean("column"), ...new Matrix(embedded).max("column")];
  return linear(
    relu(
      linear(
        embedded.map((row) => [...row, ...pool]),
        1,
      ),
    ),
    2,
  ).to1DArray();
}
