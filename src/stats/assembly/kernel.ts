// The bootstrap's hot loops. ../resample.ts is the only caller, and lays out the memory. Values are doubles.

// The state of seedrandom's alea, in whole numbers. It gives the same draws, with none of its conversions.
let oldest: u32 = 0;
let middle: u32 = 0;
let newest: u32 = 0;
let carried: u32 = 0;

export function seed(first: u32, second: u32, third: u32, carry: u32): void {
  oldest = first;
  middle = second;
  newest = third;
  carried = carry;
}

/** Turns bytes into doubles, four at a time. */
export function widen(doubles: u32, bytes: u32, count: u32): void {
  for (let at = bytes, to = doubles; at < bytes + count; at += 4, to += 32) {
    const four = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(at)));
    v128.store(to, f64x2.convert_low_i32x4_s(four));
    v128.store(to + 16, f64x2.convert_low_i32x4_s(i64x2.shuffle(four, four, 1, 1)));
  }
}

/** Draws as many units as there are, and counts how often each came: in bytes, since a million fit the cache. */
export function draw(tally: u32, units: u32): void {
  memory.fill(tally, 0, units);
  let first = oldest;
  let second = middle;
  let third = newest;
  let carry = u64(carried);
  for (let left = units; left > 0; left--) {
    const product = 2091639 * u64(first) + carry;
    first = second;
    second = third;
    third = u32(product);
    carry = product >> 32;
    const at = tally + u32((u64(third) * u64(units)) >> 32);
    store<u8>(at, load<u8>(at) + 1);
  }
  seed(first, second, third, u32(carry));
}

/**
 * Adds a stretch of a column to its sums in four resamples, whose counts lie one after another. Each sum has a lane
 * for even units and one for odd. `bytes` is a multiple of 16.
 */
export function addFour(sums: u32, column: u32, timesDrawn: u32, bytes: u32): void {
  let first = v128.load(sums);
  let second = v128.load(sums, 16);
  let third = v128.load(sums, 32);
  let fourth = v128.load(sums, 48);
  for (let at: u32 = 0; at < bytes; at += 16) {
    const values = v128.load(column + at);
    const counts = timesDrawn + at;
    first = f64x2.add(first, f64x2.mul(values, v128.load(counts)));
    second = f64x2.add(second, f64x2.mul(values, v128.load(counts + bytes)));
    third = f64x2.add(third, f64x2.mul(values, v128.load(counts + 2 * bytes)));
    fourth = f64x2.add(fourth, f64x2.mul(values, v128.load(counts + 3 * bytes)));
  }
  v128.store(sums, first);
  v128.store(sums, second, 16);
  v128.store(sums, third, 32);
  v128.store(sums, fourth, 48);
}
