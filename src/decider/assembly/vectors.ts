// SIMD loops over float32 vectors, given by address. Sizes are in bytes. A sparse vector is a list of row numbers
// and a list of values. Every sum runs in a fixed order without fused operations, so all machines give the same bits.

/** out = start + Σ value · matrix[row]. `width` is a multiple of 64. */
export function addRows(
  out: u32,
  start: u32,
  matrix: u32,
  width: u32,
  rows: u32,
  values: u32,
  count: u32,
): void {
  // The running sums stay in registers. With eight of them V8 runs out, since it issues all loads first.
  for (let column: u32 = 0; column < width; column += 64) {
    const from = start + column;
    let sum0 = v128.load(from, 0);
    let sum1 = v128.load(from, 16);
    let sum2 = v128.load(from, 32);
    let sum3 = v128.load(from, 48);
    const block = matrix + column;
    for (let entry: u32 = 0; entry < count << 2; entry += 4) {
      const row = block + load<u32>(rows + entry) * width;
      const value = v128.load32_splat(values + entry);
      sum0 = f32x4.add(sum0, f32x4.mul(value, v128.load(row, 0)));
      sum1 = f32x4.add(sum1, f32x4.mul(value, v128.load(row, 16)));
      sum2 = f32x4.add(sum2, f32x4.mul(value, v128.load(row, 32)));
      sum3 = f32x4.add(sum3, f32x4.mul(value, v128.load(row, 48)));
    }
    const to = out + column;
    v128.store(to, sum0, 0);
    v128.store(to, sum1, 16);
    v128.store(to, sum2, 32);
    v128.store(to, sum3, 48);
  }
}

/** out += scale · vector. `size` is a multiple of 32. */
export function addScaled(out: u32, vector: u32, scale: f32, size: u32): void {
  const factor = f32x4.splat(scale);
  for (let at: u32 = 0; at < size; at += 32) {
    const to = out + at;
    const from = vector + at;
    v128.store(to, f32x4.add(v128.load(to), f32x4.mul(factor, v128.load(from))));
    v128.store(to, f32x4.add(v128.load(to, 16), f32x4.mul(factor, v128.load(from, 16))), 16);
  }
}

export function sumLanes(lanes: v128): f32 {
  const low = f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1);
  return low + (f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3));
}

/** `size` is a multiple of 32. */
export function dot(one: u32, other: u32, size: u32): f32 {
  let even = f32x4.splat(0);
  let odd = even;
  for (let at: u32 = 0; at < size; at += 32) {
    even = f32x4.add(even, f32x4.mul(v128.load(one + at), v128.load(other + at)));
    odd = f32x4.add(odd, f32x4.mul(v128.load(one + at, 16), v128.load(other + at, 16)));
  }
  return sumLanes(f32x4.add(even, odd));
}

export function relu(lanes: v128): v128 {
  return f32x4.pmax(f32x4.splat(0), lanes);
}

/** Lists a vector's positive entries, and returns their number. `size` is a multiple of 256. */
export function listPositive(vector: u32, size: u32, rows: u32, values: u32): u32 {
  const zero = f32x4.splat(0);
  let end: u32 = 0;
  for (let block: u32 = 0; block < size; block += 256) {
    // One bit per entry, because a branch per entry would be mispredicted half the time.
    let bits: u64 = 0;
    for (let at: u32 = 0; at < 256; at += 64) {
      const from = vector + block + at;
      const low = i16x8.narrow_i32x4_s(f32x4.gt(v128.load(from), zero), f32x4.gt(v128.load(from, 16), zero));
      const high = i16x8.narrow_i32x4_s(
        f32x4.gt(v128.load(from, 32), zero),
        f32x4.gt(v128.load(from, 48), zero),
      );
      bits |= u64(i8x16.bitmask(i8x16.narrow_i16x8_s(low, high))) << u64(at >> 2);
    }
    for (; bits !== 0; bits &= bits - 1) {
      const row = (block >> 2) + u32(ctz(bits));
      store<u32>(rows + end, row);
      store<u32>(values + end, load<u32>(vector + (row << 2)));
      end += 4;
    }
  }
  return end >> 2;
}
