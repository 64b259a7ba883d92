import { CANDIDATE_FEATURES, OVERLAP_FEATURES, SENTENCE_FEATURES } from "./layout.js";

/** Names this encoding in model files. Whatever changes a feature needs a new name. */
export const ENCODER = "hashed-ngrams-1";

/** The features that are not zero. The lists may be longer than the number that counts. */
export interface SparseVector {
  readonly rows: Uint32Array;
  readonly values: Float32Array;
}

/** A candidate's description: its features, and its distinct words and word pairs for the overlaps. */
export interface EncodedCandidate extends SparseVector {
  readonly words: Uint32Array;
  readonly pairs: Uint32Array;
}

/** Counts of hashed items, which clear in time proportional to the slots in use. */
class Bag {
  size = 0;
  readonly slots: Uint32Array;
  readonly counts: Uint32Array;

  constructor(capacity: number) {
    this.slots = new Uint32Array(capacity);
    this.counts = new Uint32Array(capacity);
  }

  add(slot: number): void {
    if (this.counts[slot]++ === 0) this.slots[this.size++] = slot;
  }

  clear(): void {
    for (let entry = 0; entry < this.size; entry++) this.counts[this.slots[entry]] = 0;
    this.size = 0;
  }

  countPresent(slots: Uint32Array): number {
    let present = 0;
    for (let entry = 0; entry < slots.length; entry++) if (this.counts[slots[entry]] !== 0) present++;
    return present;
  }
}

const OVERLAP_SLOTS = 1 << 16;
const grams = new Bag(SENTENCE_FEATURES);
const words = new Bag(OVERLAP_SLOTS);
const pairs = new Bag(OVERLAP_SLOTS);

const SPACE = 32;
const POINT = 46;
const FNV_BASIS = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

// Signs and comparisons stay inside words. Only ASCII is folded, since Unicode's tables differ between Node versions.
const FOLDED = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return code <= SPACE || `.,;:=!?"()[]{}`.includes(character)
    ? SPACE
    : character.toLowerCase().charCodeAt(0);
});

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Mixes a hash (the finalizer of MurmurHash3) and scales its top 16 bits to a slot. */
function slotOf(hash: number, slots: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return Math.imul(Math.imul(once ^ (once >>> 13), 0xc2b2ae35) >>> 16, slots) >>> 16;
}

function trigramHash(first: number, second: number, third: number): number {
  return Math.imul(Math.imul(first, FNV_PRIME) ^ second, FNV_PRIME) ^ third;
}

/** Fills the bags with the text's words, its word pairs and the trigrams of each word between two spaces. */
function read(text: string, slots: number): void {
  grams.clear();
  words.clear();
  pairs.clear();
  let word = FNV_BASIS;
  let previousWord = 0;
  let beforeLast = SPACE;
  let last = SPACE;
  for (let index = 0; index <= text.length; index++) {
    let code = index < text.length ? text.charCodeAt(index) : SPACE;
    if (code < 128 && !(code === POINT && isDigit(text.charCodeAt(index + 1)))) code = FOLDED[code];
    if (last !== SPACE) grams.add(slotOf(trigramHash(beforeLast, last, code), slots));
    if (code !== SPACE) {
      word = Math.imul(word ^ code, FNV_PRIME);
    } else if (last !== SPACE) {
      if (words.size > 0) {
        const pair = Math.imul(previousWord, 0x9e3779b1) ^ word;
        grams.add(slotOf(pair, slots));
        pairs.add(slotOf(pair, OVERLAP_SLOTS));
      }
      grams.add(slotOf(word, slots));
      words.add(slotOf(word, OVERLAP_SLOTS));
      previousWord = word;
      word = FNV_BASIS;
    }
    beforeLast = last;
    last = code;
  }
}

/** Writes the counts of the latest text, scaled to unit length. */
function writeFeatures({ rows, values }: SparseVector, firstRow: number): void {
  const { size, slots, counts } = grams;
  let squares = 0;
  for (let entry = 0; entry < size; entry++) squares += counts[slots[entry]] * counts[slots[entry]];
  const scale = 1 / Math.sqrt(squares);
  for (let entry = 0; entry < size; entry++) {
    rows[entry] = firstRow + slots[entry];
    values[entry] = counts[slots[entry]] * scale;
  }
}

export function encodeCandidate(description: string): EncodedCandidate {
  read(description, CANDIDATE_FEATURES);
  const candidate = {
    rows: new Uint32Array(grams.size),
    values: new Float32Array(grams.size),
    words: words.slots.slice(0, words.size),
    pairs: pairs.slots.slice(0, pairs.size),
  };
  writeFeatures(candidate, SENTENCE_FEATURES);
  return candidate;
}

/**
 * Writes the sentence's features, and returns their number. Each candidate gets four overlaps: the shared words as
 * a share of its own, of the sentence's and of both together, and the shared pairs as a share of its own.
 */
export function encodeSentence(
  sentence: string,
  candidates: readonly EncodedCandidate[],
  features: SparseVector,
  overlaps: Float32Array,
): number {
  read(sentence, SENTENCE_FEATURES);
  writeFeatures(features, 0);
  for (let index = 0; index < candidates.length; index++) {
    const candidate = candidates[index];
    const shared = words.countPresent(candidate.words);
    const at = index * OVERLAP_FEATURES;
    overlaps[at] = shared / (candidate.words.length || 1);
    overlaps[at + 1] = shared / (words.size || 1);
    overlaps[at + 2] = shared / (candidate.words.length + words.size - shared || 1);
    overlaps[at + 3] = pairs.countPresent(candidate.pairs) / (candidate.pairs.length || 1);
  }
  return grams.size;
}

/** A whole sentence in 32 bits (FNV-1a over its UTF-16 code units). */
export function hashSentence(sentence: string): number {
  let hash = FNV_BASIS;
  for (let index = 0; index < sentence.length; index++)
    hash = Math.imul(hash ^ sentence.charCodeAt(index), FNV_PRIME);
  return hash >>> 0;
}
