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
    this.slots = new Uint32Array(capacity + 1);
    this.counts = new Uint32Array(capacity);
  }

  /** Starts afresh with the first `length` hashes. Each is mixed (the finalizer of MurmurHash3), and its top 16 bits scaled to a slot. */
  fill(hashes: Int32Array, length: number, slotCount: number): void {
    const { slots, counts } = this;
    let size = this.size;
    while (size > 0) counts[slots[--size]] = 0;
    for (let index = 0; index < length; index++) {
      const hash = hashes[index];
      const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
      const slot = Math.imul(Math.imul(once ^ (once >>> 13), 0xc2b2ae35) >>> 16, slotCount) >>> 16;
      // Without a branch, which would often be mispredicted: the entry is always written, and kept if the slot is new.
      slots[size] = slot;
      size += (counts[slot]++ - 1) >>> 31;
    }
    this.size = size;
  }

  countPresent(slots: Uint32Array): number {
    const { counts } = this;
    let present = 0;
    for (let entry = 0; entry < slots.length; entry++) present += (0 - counts[slots[entry]]) >>> 31;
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

function createHashes(characters: number): Record<"ofGrams" | "ofWords" | "ofPairs", Int32Array> {
  const [ofGrams, ofWords, ofPairs] = [2 * characters + 2, characters, characters].map(
    (length) => new Int32Array(length),
  );
  return { ofGrams, ofWords, ofPairs };
}

const USUAL_CHARACTERS = 4096;
const usualHashes = createHashes(USUAL_CHARACTERS);

/** Fills the bags with the text's words, its word pairs and the trigrams of each word between two spaces. */
function read(text: string, slots: number): void {
  // Hashing comes first and counting after, since V8 compiles two small loops better than one large one.
  const { ofGrams, ofWords, ofPairs } =
    text.length > USUAL_CHARACTERS ? createHashes(text.length) : usualHashes;
  let gramCount = 0;
  let wordCount = 0;
  let word = FNV_BASIS;
  let beforeLast = SPACE;
  let last = SPACE;
  for (let index = 0; index <= text.length; index++) {
    let code = index < text.length ? text.charCodeAt(index) : SPACE;
    if (code < 128 && !(code === POINT && isDigit(text.charCodeAt(index + 1)))) code = FOLDED[code];
    if (last !== SPACE)
      ofGrams[gramCount++] = Math.imul(Math.imul(beforeLast, FNV_PRIME) ^ last, FNV_PRIME) ^ code;
    if (code !== SPACE) {
      word = Math.imul(word ^ code, FNV_PRIME);
    } else if (last !== SPACE) {
      if (wordCount > 0) {
        const pair = Math.imul(ofWords[wordCount - 1], 0x9e3779b1) ^ word;
        ofGrams[gramCount++] = pair;
        ofPairs[wordCount - 1] = pair;
      }
      ofGrams[gramCount++] = word;
      ofWords[wordCount++] = word;
      word = FNV_BASIS;
    }
    beforeLast = last;
    last = code;
  }
  grams.fill(ofGrams, gramCount, slots);
  words.fill(ofWords, wordCount, OVERLAP_SLOTS);
  pairs.fill(ofPairs, wordCount - 1, OVERLAP_SLOTS);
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
