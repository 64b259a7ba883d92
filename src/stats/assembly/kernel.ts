// The bootstrap's two hot loops. ../resample.ts is the only caller, and lays out the memory. All values are doubles.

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

/** Draws as many units as there are, and counts how often each came. */
export function draw(timesDrawn: u32, units: u32): void {
  memory.fill(timesDrawn, 0, units << 3);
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
    const at = timesDrawn + (u32((u64(third) * u64(units)) >> 32) << 3);
    store<f64>(at, load<f64>(at) + 1);
  }
  seed(first, second, third, u32(carry));
}

function sumLanes(sums: v128): f64 {
  return f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1);
}

/** A column's totals in four resamples, whose counts lie one after another. `bytes` is a multiple of 16. */
export function totalFour(totals: u32, column: u32, timesDrawn: u32, bytes: u32): void {
  let first = f64x2.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (let at: u32 = 0; at < bytes; at += 16) {
    const values = v128.load(column + at);
    const counts = timesDrawn + at;
    first = f64x2.add(first, f64x2.mul(values, v128.load(counts)));
    second = f64x2.add(second, f64x2.mul(values, v128.load(counts + bytes)));
    third = f64x2.add(third, f64x2.mul(values, v128.load(counts + 2 * bytes)));
    fourth = f64x2.add(fourth, f64x2.mul(values, v128.load(counts + 3 * bytes)));
  }
  store<f64>(totals, sumLanes(first));
  store<f64>(totals, sumLanes(second), 8);
  store<f64>(totals, sumLanes(third), 16);
  store<f64>(totals, sumLanes(fourth), 24);
}
