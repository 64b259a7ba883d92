// The matrix work of training a forecaster. ../matrices.ts is the only caller. Sizes and strides are in bytes.
// Every sum runs in a fixed order without fused operations, so all machines give the same bits.
import { adamChange } from "../../decider/assembly/adam";
import { dot } from "../../decider/assembly/vectors";

/** out += left · right. `left` has two strides, so that it can be read transposed. Rows come in fours, and columns in eights. */
export function addProduct(
  out: u32,
  outStride: u32,
  left: u32,
  leftStride: u32,
  leftStep: u32,
  right: u32,
  rightStride: u32,
  rows: u32,
  inner: u32,
  width: u32,
): void {
  const span = inner * rightStride;
  const second = leftStride;
  const third = 2 * leftStride;
  const fourth = 3 * leftStride;
  for (let row: u32 = 0; row < rows; row += 4) {
    for (let column: u32 = 0; column < width; column += 32) {
      const to0 = out + row * outStride + column;
      const to1 = to0 + outStride;
      const to2 = to1 + outStride;
      const to3 = to2 + outStride;
      let low0 = v128.load(to0);
      let high0 = v128.load(to0, 16);
      let low1 = v128.load(to1);
      let high1 = v128.load(to1, 16);
      let low2 = v128.load(to2);
      let high2 = v128.load(to2, 16);
      let low3 = v128.load(to3);
      let high3 = v128.load(to3, 16);
      let from = left + row * leftStride;
      let at = right + column;
      const end = at + span;
      do {
        const low = v128.load(at);
        const high = v128.load(at, 16);
        let factor = v128.load32_splat(from);
        low0 = f32x4.add(low0, f32x4.mul(factor, low));
        high0 = f32x4.add(high0, f32x4.mul(factor, high));
        factor = v128.load32_splat(from + second);
        low1 = f32x4.add(low1, f32x4.mul(factor, low));
        high1 = f32x4.add(high1, f32x4.mul(factor, high));
        factor = v128.load32_splat(from + third);
        low2 = f32x4.add(low2, f32x4.mul(factor, low));
        high2 = f32x4.add(high2, f32x4.mul(factor, high));
        factor = v128.load32_splat(from + fourth);
        low3 = f32x4.add(low3, f32x4.mul(factor, low));
        high3 = f32x4.add(high3, f32x4.mul(factor, high));
        from += leftStep;
        at += rightStride;
      } while (at !== end);
      v128.store(to0, low0);
      v128.store(to0, high0, 16);
      v128.store(to1, low1);
      v128.store(to1, high1, 16);
      v128.store(to2, low2);
      v128.store(to2, high2, 16);
      v128.store(to3, low3);
      v128.store(to3, high3, 16);
    }
  }
}

export function clear(out: u32, stride: u32, rows: u32, width: u32): void {
  for (let row = out; row < out + rows * stride; row += stride)
    for (let at = row; at < row + width; at += 16) v128.store(at, f32x4.splat(0));
}

/** Both matrices are packed, and `rows` and `columns` count numbers. */
export function transpose(out: u32, matrix: u32, rows: u32, columns: u32): void {
  for (let row: u32 = 0; row < rows; row++)
    for (let column: u32 = 0; column < columns; column++)
      store<f32>(out + ((column * rows + row) << 2), load<f32>(matrix + ((row * columns + column) << 2)));
}

/** 1 / (1 + exp(−x)), to about six digits. It takes the power of two apart, and a Taylor series for the rest. */
function sigmoid(lanes: v128): v128 {
  const one = f32x4.splat(1);
  const bounded = f32x4.pmin(f32x4.pmax(lanes, f32x4.splat(-20)), f32x4.splat(20));
  const power = f32x4.mul(bounded, f32x4.splat(-Mathf.LOG2E));
  // Adding this rounds to a whole number, which then stands in the lowest bits.
  const shifted = f32x4.add(power, f32x4.splat(12582912));
  const rest = f32x4.mul(f32x4.sub(power, f32x4.sub(shifted, f32x4.splat(12582912))), f32x4.splat(Mathf.LN2));
  let series = f32x4.add(f32x4.splat(1.0 / 24), f32x4.mul(rest, f32x4.splat(1.0 / 120)));
  series = f32x4.add(f32x4.splat(1.0 / 6), f32x4.mul(rest, series));
  series = f32x4.add(f32x4.splat(0.5), f32x4.mul(rest, series));
  series = f32x4.add(one, f32x4.mul(rest, f32x4.add(one, f32x4.mul(rest, series))));
  return f32x4.div(one, f32x4.add(one, i32x4.add(series, i32x4.shl(shifted, 23))));
}

/** Replaces each number by its SiLU, and writes that function's derivative at the same place in `derivatives`. */
export function activate(units: u32, derivatives: u32, stride: u32, rows: u32, width: u32): void {
  for (let row: u32 = 0; row < rows * stride; row += stride) {
    for (let at = row; at < row + width; at += 16) {
      const sum = v128.load(units + at);
      const share = inline.always(sigmoid(sum));
      const unit = f32x4.mul(sum, share);
      v128.store(units + at, unit);
      v128.store(derivatives + at, f32x4.add(share, f32x4.mul(unit, f32x4.sub(f32x4.splat(1), share))));
    }
  }
}

export function multiplyEach(out: u32, factors: u32, stride: u32, rows: u32, width: u32): void {
  for (let row: u32 = 0; row < rows * stride; row += stride)
    for (let at = row; at < row + width; at += 16)
      v128.store(out + at, f32x4.mul(v128.load(out + at), v128.load(factors + at)));
}

export function sumOfSquares(numbers: u32, size: u32): f32 {
  return dot(numbers, numbers, size);
}

/** One step, with the gradient times `share`. The weights are first multiplied by `kept`. */
export function adam(
  weights: u32,
  gradient: u32,
  mean: u32,
  square: u32,
  size: u32,
  share: f32,
  kept: f32,
  rate: f32,
  squareScale: f32,
): void {
  for (let at: u32 = 0; at < size; at += 16) {
    const clipped = f32x4.mul(v128.load(gradient + at), f32x4.splat(share));
    const change = inline.always(adamChange(clipped, mean + at, square + at, rate, squareScale));
    v128.store(weights + at, f32x4.sub(f32x4.mul(v128.load(weights + at), f32x4.splat(kept)), change));
  }
}
