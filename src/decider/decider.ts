import type { Model } from "./model.js";
import { type Described, haveTexts, Network, textOf } from "./network.js";
import { argmax, softmax } from "./softmax.js";

/** Equal questions may get the same object, so it must not be changed. */
export interface Answer {
  /** The index of the most probable candidate. */
  readonly choice: number;
  readonly probabilities: readonly number[];
}

export interface DeciderOptions {
  /** About how much memory remembered answers may take. The default is 16 MB, and 0 remembers none. */
  readonly cacheBytes?: number;
}

/** V8 hashes longer strings by their length alone, which would make every look-up a scan. */
const MAX_KEY_LENGTH = 16_000;
const ENTRY_BYTES = 200;

/** Scores a sentence against any list of candidates. */
export class Decider {
  private readonly network: Network;
  private readonly temperature: number;
  private readonly cacheBytes: number;
  private readonly answersByList = new Map<string, Map<string, Answer>>();
  private usedBytes = 0;
  // The latest list of candidates, and its answers by sentence.
  private texts: readonly string[] = [];
  private answers = new Map<string, Answer>();

  constructor(model: Model, { cacheBytes = 16 << 20 }: DeciderOptions = {}) {
    this.network = new Network(model.weights);
    this.temperature = model.temperature;
    this.cacheBytes = cacheBytes;
  }

  decide(sentence: string, candidates: readonly Described[]): Answer {
    if (this.cacheBytes === 0 || sentence.length > MAX_KEY_LENGTH) return this.compute(sentence, candidates);
    // Starting afresh costs a few misses, where tracking the oldest entry would slow every hit.
    if (this.usedBytes > this.cacheBytes) this.forget();
    if (!haveTexts(candidates, this.texts)) this.turnTo(candidates);
    let answer = this.answers.get(sentence);
    if (!answer) {
      answer = this.compute(sentence, candidates);
      this.answers.set(sentence, answer);
      this.usedBytes += ENTRY_BYTES + sentence.length + 8 * candidates.length;
    }
    return answer;
  }

  private compute(sentence: string, candidates: readonly Described[]): Answer {
    const scores = this.network.forward(sentence, candidates);
    return {
      choice: argmax(scores, candidates.length),
      probabilities: softmax(scores, candidates.length, this.temperature),
    };
  }

  private turnTo(candidates: readonly Described[]): void {
    this.texts = candidates.map(textOf);
    const key = JSON.stringify(this.texts);
    this.answers = this.answersByList.get(key) ?? new Map();
    if (this.answers.size > 0 || key.length > MAX_KEY_LENGTH) return;
    this.answersByList.set(key, this.answers);
    this.usedBytes += ENTRY_BYTES + key.length;
  }

  private forget(): void {
    this.answersByList.clear();
    this.usedBytes = 0;
    this.texts = [];
  }
}
