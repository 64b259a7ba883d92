import { UNIT } from "./fixed.js";

// An angle is a 32-bit integer that wraps, anticlockwise from east. It is always kept signed, because V8 would box
// the upper half of the unsigned range.
export const EIGHTH_TURN = 1 << 29;
export const QUARTER_TURN = 1 << 30;
const HALF_TURN = 1 << 31;

/** Not quite a sine wave: the second quarter mirrors the first one entry off centre. */
const SINES = new Int32Array(8192);
for (let index = 0; index < 2048; index++) {
  const sine = Math.trunc(UNIT * Math.sin((index * 2 * Math.PI) / 8192));
  SINES[index] = SINES[4095 - index] = sine;
  SINES[4096 + index] = SINES[8191 - index] = -sine;
}
SINES[2048] = UNIT;
SINES[6144] = -UNIT;

/** A full-precision 2π would change one arctangent. */
const ENGINE_TWO_PI = 6.28318530718;

const ARCTANGENTS = Int32Array.from({ length: 2049 }, (_, index) =>
  Math.trunc(0xffff_ffff * (Math.atan2(index, 2048) / ENGINE_TWO_PI)),
);

export function sin(angle: number): number {
  return SINES[angle >>> 19];
}

export function cos(angle: number): number {
  return SINES[((angle >>> 19) + 2048) & 8191];
}

function offsetFromAxis(small: number, big: number): number {
  return ARCTANGENTS[big < 512 ? 2048 : Math.min(2048, ((8 * small) / (big >> 8)) | 0)];
}

/** The direction of a vector whose components are under 8192 units. */
export function bearing(dx: number, dy: number): number {
  if (dx === 0 && dy === 0) return 0;
  const width = Math.abs(dx);
  const height = Math.abs(dy);
  if (width > height) {
    const offset = offsetFromAxis(height, width);
    if (dx >= 0) return dy >= 0 ? offset : 0 - offset;
    return dy >= 0 ? 0x7fff_ffff - offset : HALF_TURN + offset;
  }
  const offset = offsetFromAxis(width, height);
  if (dy >= 0) return dx >= 0 ? QUARTER_TURN - 1 - offset : QUARTER_TURN + offset;
  return dx >= 0 ? offset - QUARTER_TURN : -QUARTER_TURN - 1 - offset;
}

/** An angle as ViZDoom's API reports it: north reads 90.00000002095476. */
export function toDegrees(angle: number): number {
  return ((angle >>> 0) / 0xffff_ffff) * 360;
}
