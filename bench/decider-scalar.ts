import { encodeCandidate, encodeSentence } from "../dist/decider/encoder.js";
import * as layout from "../dist/decider/layout.js";
import { type Described, textOf } from "../dist/decider/network.js";
import { argmax, softmax } from "../dist/decider/softmax.js";

const { EMBED_UNITS, CONTEXT_UNITS, OVERLAP_FEATURES } = layout;

/**
 * The baseline in plain JavaScript. It has the same encoder, shares the same partial sums, passes over the same zeros
 * and reuses its buffers, so it lacks only the kernel.
 */
export function scalarDecider(weights: Float32Array, candidates: readonly Described[]) {
  const addRow = (out: Float32Array, at: number, scale: number): void => {
    for (let unit = 0; unit < out.length; unit++) out[unit] += scale * weights[at + unit];
  };
  const addContext = (out: Float32Array, input: Float32Array, firstRow: number): void => {
    for (let row = 0; row < input.length; row++) {
      if (input[row] > 0) addRow(out, layout.CONTEXT_WEIGHT + (firstRow + row) * CONTEXT_UNITS, input[row]);
    }
  };
  const encoded = candidates.map((candidate) => encodeCandidate(textOf(candidate)));
  const shares = encoded.map(({ rows, values }) => {
    const share = weights.slice(layout.EMBED_BIAS, layout.CONTEXT_WEIGHT);
    for (const [entry, row] of rows.entries()) addRow(share, row * EMBED_UNITS, values[entry]);
    return share;
  });
  const features = {
    rows: new Uint32Array(layout.SENTENCE_FEATURES),
    values: new Float32Array(layout.SENTENCE_FEATURES),
  };
  const overlaps = new Float32Array(candidates.length * OVERLAP_FEATURES);
  const embeddings = candidates.map(() => new Float32Array(EMBED_UNITS));
  const [sentenceShare, pool, poolShare, context, scores] = [
    EMBED_UNITS,
    2 * EMBED_UNITS,
    CONTEXT_UNITS,
    CONTEXT_UNITS,
    candidates.length,
  ].map((size) => new Float32Array(size));

  return (sentence: string) => {
    const count = encodeSentence(sentence, encoded, features, overlaps);
    sentenceShare.fill(0);
    for (let entry = 0; entry < count; entry++)
      addRow(sentenceShare, features.rows[entry] * EMBED_UNITS, features.values[entry]);
    pool.fill(0);
    for (let candidate = 0; candidate < scores.length; candidate++) {
      const embedding = embeddings[candidate];
      embedding.set(shares[candidate]);
      for (let overlap = 0; overlap < OVERLAP_FEATURES; overlap++) {
        addRow(
          embedding,
          (layout.FIRST_OVERLAP + overlap) * EMBED_UNITS,
          overlaps[candidate * OVERLAP_FEATURES + overlap],
        );
      }
      for (let unit = 0; unit < EMBED_UNITS; unit++) {
        embedding[unit] = Math.max(0, embedding[unit] + sentenceShare[unit]);
        pool[unit] += embedding[unit] / scores.length;
        pool[EMBED_UNITS + unit] = Math.max(pool[EMBED_UNITS + unit], embedding[unit]);
      }
    }
    addRow(poolShare.fill(0), layout.CONTEXT_BIAS, 1);
    addContext(poolShare, pool, EMBED_UNITS);
    for (let candidate = 0; candidate < scores.length; candidate++) {
      context.set(poolShare);
      addContext(context, embeddings[candidate], 0);
      let score = weights[layout.SCORE_BIAS];
      for (let unit = 0; unit < CONTEXT_UNITS; unit++)
        score += Math.max(0, context[unit]) * weights[layout.SCORE_WEIGHT + unit];
      scores[candidate] = score;
    }
    return { choice: argmax(scores, scores.length), probabilities: softmax(scores, scores.length, 1) };
  };
}
