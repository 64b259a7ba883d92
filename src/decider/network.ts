import { InputError } from "../io/input-error.js";
import { startKernel } from "../io/kernel.js";
import { type EncodedCandidate, encodeCandidate, encodeSentence, type SparseVector } from "./encoder.js";
import * as layout from "./layout.js";

/** What a decider knows of a candidate. It reads the description, or the name where that is empty. */
export interface Described {
  readonly name: string;
  readonly description: string;
}

export function textOf(candidate: Described): string {
  return candidate.description || candidate.name;
}

/** See assembly/kernel.ts. */
interface Kernel {
  embedCandidate(candidate: number, features: number): void;
  forward(features: number, candidates: number): void;
  backward(features: number, candidates: number): void;
  settleCandidate(candidate: number, features: number): void;
  adam(learningRate: number): void;
}

const MAX_ENCODED_CHARACTERS = 200_000;

/** One set of weights in the kernel. The candidates' share of the first layer is kept until they or the weights change. */
export class Network {
  private readonly kernel = startKernel<Kernel>("decider");
  private readonly weights = this.floats(layout.WEIGHTS_AT, layout.PARAMETERS);
  private readonly scores = this.floats(layout.SCORES_AT, layout.MAX_CANDIDATES);
  private readonly slopes = this.floats(layout.SLOPES_AT, layout.MAX_CANDIDATES);
  private readonly overlaps = this.floats(
    layout.OVERLAPS_AT,
    layout.MAX_CANDIDATES * layout.OVERLAP_FEATURES,
  );
  private readonly input: SparseVector = {
    rows: new Uint32Array(this.kernel.memory.buffer, layout.INPUT_ROWS_AT, layout.SENTENCE_FEATURES),
    values: this.floats(layout.INPUT_VALUES_AT, layout.SENTENCE_FEATURES),
  };
  private readonly encodings = new Map<string, EncodedCandidate>();
  private encodedCharacters = 0;
  private texts: readonly string[] = [];
  private candidates: readonly EncodedCandidate[] = [];
  private features = 0;
  private unsettled = false;

  constructor(weights: Float32Array) {
    this.setWeights(weights);
  }

  /** Each candidate's score, at the start of a longer array that the next call overwrites. */
  forward(sentence: string, candidates: readonly Described[]): Float32Array {
    if (!haveTexts(candidates, this.texts)) this.embed(candidates);
    this.features = encodeSentence(sentence, this.candidates, this.input, this.overlaps);
    this.kernel.forward(this.features, candidates.length);
    return this.scores;
  }

  /** Adds to the gradient, given the loss's derivative by each score of the `forward` just before. */
  backward(slopes: ArrayLike<number>): void {
    this.slopes.set(slopes);
    this.kernel.backward(this.features, this.candidates.length);
    this.unsettled = true;
  }

  /** What `backward` has added up since the last step. */
  gradient(): Float32Array {
    this.settle();
    return this.floats(layout.GRADIENT_AT, layout.PARAMETERS);
  }

  /** One step of Adam down the gradient. */
  step(learningRate: number): void {
    this.settle();
    this.kernel.adam(learningRate);
    this.texts = [];
  }

  setWeights(weights: Float32Array): void {
    this.weights.set(weights);
    this.texts = [];
  }

  copyWeights(): Float32Array {
    return this.weights.slice();
  }

  private embed(candidates: readonly Described[]): void {
    if (candidates.length < 1 || candidates.length > layout.MAX_CANDIDATES) {
      throw new InputError(
        `A decider takes 1 to ${layout.MAX_CANDIDATES} candidates, but was given ${candidates.length}.`,
      );
    }
    this.settle();
    this.texts = candidates.map(textOf);
    this.candidates = this.texts.map((text) => this.encode(text));
    for (const [index, candidate] of this.candidates.entries())
      this.kernel.embedCandidate(index, this.load(candidate));
  }

  private encode(text: string): EncodedCandidate {
    const known = this.encodings.get(text);
    if (known) return known;
    // An entry's four arrays cost as much as some 60 characters do.
    this.encodedCharacters += text.length + 60;
    if (this.encodedCharacters > MAX_ENCODED_CHARACTERS) {
      this.encodings.clear();
      this.encodedCharacters = text.length;
    }
    const encoded = encodeCandidate(text);
    this.encodings.set(text, encoded);
    return encoded;
  }

  /** Rows with the same candidates add up their slopes first, and reach those features' gradient together. */
  private settle(): void {
    if (!this.unsettled) return;
    for (const [index, candidate] of this.candidates.entries())
      this.kernel.settleCandidate(index, this.load(candidate));
    this.unsettled = false;
  }

  private load({ rows, values }: SparseVector): number {
    this.input.rows.set(rows);
    this.input.values.set(values);
    return rows.length;
  }

  private floats(address: number, length: number): Float32Array {
    return new Float32Array(this.kernel.memory.buffer, address, length);
  }
}

/** Compares texts and not lists, because a scene may refill one list. An empty list matches nothing. */
export function haveTexts(candidates: readonly Described[], texts: readonly string[]): boolean {
  if (candidates.length !== texts.length) return false;
  for (let index = 0; index < texts.length; index++)
    if (textOf(candidates[index]) !== texts[index]) return false;
  return texts.length > 0;
}
