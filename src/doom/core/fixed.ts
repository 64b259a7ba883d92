/** One map unit, and the whole of a fraction. Lengths and velocities are 32-bit integers in this scale. */
export const UNIT = 65536;

// V8 folds a private constant into the code, but reads an exported one anew at each use and really divides by it.
const PER_UNIT = 1 / 65536;

/** A length in map units, as ViZDoom's API reports it. */
export function toUnits(length: number): number {
  return length * PER_UNIT;
}

/** The fixed-point product. It rounds down, so motion to the left and to the right differ. */
export function mul(a: number, b: number): number {
  return Math.floor(a * b * PER_UNIT) | 0;
}

/** The fixed-point quotient, rounded toward zero. It saturates. */
export function div(a: number, b: number): number {
  if (Math.abs(a) >>> 15 >= Math.abs(b)) return a < 0 !== b < 0 ? -0x8000_0000 : 0x7fff_ffff;
  return ((a * UNIT) / b) | 0;
}

/** The length of a vector as monsters judge it: up to 12% too long. */
export function roughLength(dx: number, dy: number): number {
  const width = Math.abs(dx);
  const height = Math.abs(dy);
  return width + height - (Math.min(width, height) >> 1);
}
