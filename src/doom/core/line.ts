import { UNIT } from "./fixed.js";

const LEFT_THRESHOLD = UNIT * UNIT;

/** An origin and a vector. Lines that are needed on every tick are reused through `set`. */
export class Line {
  x = 0;
  y = 0;
  dx = 0;
  dy = 0;

  set(x: number, y: number, dx: number, dy: number): this {
    this.x = x;
    this.y = y;
    this.dx = dx;
    this.dy = dy;
    return this;
  }

  /** A point on the line, or a hair to its left, counts as right of it. */
  hasOnLeft(x: number, y: number): boolean {
    return (y - this.y) * this.dx - (x - this.x) * this.dy >= LEFT_THRESHOLD;
  }

  /** Whether the two ends of `other` lie on different sides. */
  separates(other: Line): boolean {
    return this.hasOnLeft(other.x, other.y) !== this.hasOnLeft(other.x + other.dx, other.y + other.dy);
  }

  /** The fraction of this line at which it meets `other`, both taken as endless. Parallel lines give 0. */
  fractionTo(other: Line): number {
    const denominator = other.dy * this.dx - other.dx * this.dy;
    if (denominator === 0) return 0;
    const numerator = (other.x - this.x) * other.dy + (this.y - other.y) * other.dx;
    return roundHalfToEven((numerator / denominator) * UNIT) | 0;
  }
}

function roundHalfToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}
