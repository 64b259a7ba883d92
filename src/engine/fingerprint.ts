const float = new Float64Array(1);
const words = new Int32Array(float.buffer);

/** A running 64-bit hash of plain data, fast enough to take every observation of an episode. */
export class Fingerprint {
  private low = 0x1505;
  private high = 0x9e37;

  add(value: unknown): void {
    if (typeof value === "number") {
      float[0] = value;
      this.mix(words[0]);
      this.mix(words[1]);
    } else if (typeof value !== "object" || value === null) {
      const text = String(value);
      for (let index = 0; index < text.length; index++) this.mix(text.charCodeAt(index));
      this.mix(-1);
    } else if (Array.isArray(value)) {
      for (const item of value) this.add(item);
      this.mix(-2);
    } else if (Symbol.iterator in value) {
      this.add([...(value as Iterable<unknown>)]);
    } else {
      for (const key in value) this.add((value as Record<string, unknown>)[key]);
      this.mix(-3);
    }
  }

  toString(): string {
    return `${this.high >>> 0}:${this.low >>> 0}`;
  }

  private mix(word: number): void {
    const low = Math.imul(this.low ^ word, 0x85eb_ca6b);
    const high = Math.imul(this.high + word, 0xc2b2_ae35);
    this.low = (low ^ (low >>> 15)) + high;
    this.high = high ^ (high >>> 13);
    this.low |= 0;
  }
}
