const STATE_WORDS = 20;
const MASKS = Int32Array.of(0xfdff37ff, 0xef7f3f7d, 0xff777b7d, 0x7ff7fb2f);
const PARITY_MASK = 0x5986f054;

/** What `set_seed` makes of a seed: the first output of MT19937, which needs state words 0, 1 and 397 alone. */
export function engineSeed(seed: number): number {
  const next = (word: number, index: number): number =>
    (Math.imul(1812433253, word ^ (word >>> 30)) + index) | 0;
  const second = next(seed | 0, 1);
  let far = second;
  for (let index = 2; index <= 397; index++) far = next(far, index);

  const joined = (seed & 0x8000_0000) | (second & 0x7fff_ffff);
  let output = far ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
  output ^= output >>> 11;
  output ^= (output << 7) & 0x9d2c5680;
  output ^= (output << 15) & 0xefc60000;
  return output ^ (output >>> 18);
}

/** zlib's CRC-32, which Node itself has only from 20.15 on. */
export function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

/** What tells one stream from another. */
export function streamKey(name: string): number {
  return crc32(Buffer.from(name));
}

/** The random numbers of one kind of decision in one episode: SFMT with exponent 607. */
export class Stream {
  /** Seeded at the first draw, since a short episode leaves most of its streams unused. */
  private state: number[] | undefined;
  private drawn = STATE_WORDS;

  constructor(
    private readonly key: number,
    private readonly engineSeed: number,
  ) {}

  /** From 0 to 2³² − 1. */
  word(): number {
    return this.draw() >>> 0;
  }

  /** From 0 to 255. */
  byte(): number {
    return this.draw() & 255;
  }

  /** From −255 to 255, and most often near 0. */
  spread(): number {
    return this.byte() - this.byte();
  }

  private draw(): number {
    this.state ??= seededState(this.key, this.engineSeed);
    if (this.drawn === STATE_WORDS) {
      refresh(this.state);
      this.drawn = 0;
    }
    return this.state[this.drawn++];
  }
}

const BLANK_STATE = Array.from({ length: STATE_WORDS }, () => 0x8b8b8b8b | 0);

function wrap(index: number): number {
  return index < STATE_WORDS ? index : index - STATE_WORDS;
}

function scramble(word: number, factor: number): number {
  return Math.imul(word ^ (word >>> 27), factor);
}

function seededState(key: number, engineSeed: number): number[] {
  const state = BLANK_STATE.slice();
  for (let index = 0; index < STATE_WORDS; index++) {
    const middle = wrap(index + 8);
    const far = wrap(index + 11);
    const mixed = scramble(state[index] ^ state[middle] ^ state[wrap(index + 19)], 1664525);
    const keyWord = index === 0 ? 2 : index === 1 ? key : index === 2 ? engineSeed : 0;
    state[index] = (mixed + keyWord + index) | 0;
    state[middle] = (state[middle] + mixed) | 0;
    state[far] = (state[far] + state[index]) | 0;
  }
  for (let index = 0; index < STATE_WORDS; index++) {
    const middle = wrap(index + 8);
    const mixed = scramble((state[index] + state[middle] + state[wrap(index + 19)]) | 0, 1566083941);
    state[index] = (mixed - index) | 0;
    state[middle] ^= mixed;
    state[wrap(index + 11)] ^= state[index];
  }

  // the full period needs an odd parity
  let parity = (state[0] & 1) ^ (state[3] & PARITY_MASK);
  for (let shift = 16; shift > 0; shift >>= 1) parity ^= parity >>> shift;
  state[0] ^= ~parity & 1;
  return state;
}

/** Treats each four words as one 128-bit number, the least significant word first. */
function refresh(state: number[]): void {
  for (let block = 0; block < STATE_WORDS; block += 4) {
    const masked = wrap(block + 8);
    const shiftedRight = wrap(block + 12);
    const shiftedLeft = wrap(block + 16);
    let below = 0;
    for (let lane = 0; lane < 4; lane++) {
      const word = state[block + lane];
      const above = lane < 3 ? state[shiftedRight + lane + 1] : 0;
      state[block + lane] ^=
        ((word << 24) | (below >>> 8)) ^
        ((state[masked + lane] >>> 13) & MASKS[lane]) ^
        ((state[shiftedRight + lane] >>> 24) | (above << 8)) ^
        (state[shiftedLeft + lane] << 15);
      below = word;
    }
  }
}
