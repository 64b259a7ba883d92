// Adam (β₁ = 0.9, β₂ = 0.999, ε = 10⁻⁸), for the decider's kernel and the forecaster's.

/** Running means decay into subnormal numbers, on which some processors are a hundred times slower. */
function dropTiny(lanes: v128): v128 {
  return v128.and(lanes, f32x4.gt(f32x4.abs(lanes), f32x4.splat(1e-30)));
}

/** Updates the running means at these two addresses, and gives what to subtract from four weights. */
export function adamChange(gradient: v128, meanAt: u32, squareAt: u32, rate: f32, squareScale: f32): v128 {
  const oldMean = v128.load(meanAt);
  const oldSquare = v128.load(squareAt);
  const mean = dropTiny(f32x4.add(oldMean, f32x4.mul(f32x4.splat(0.1), f32x4.sub(gradient, oldMean))));
  const squareChange = f32x4.sub(f32x4.mul(gradient, gradient), oldSquare);
  const square = dropTiny(f32x4.add(oldSquare, f32x4.mul(f32x4.splat(0.001), squareChange)));
  v128.store(meanAt, mean);
  v128.store(squareAt, square);
  const size = f32x4.add(f32x4.sqrt(f32x4.mul(square, f32x4.splat(squareScale))), f32x4.splat(1e-8));
  return f32x4.div(f32x4.mul(f32x4.splat(rate), mean), size);
}
