import { createRequire } from "node:module";

interface JStat {
  readonly studentt: { inv(probability: number, degreesOfFreedom: number): number };
  readonly normal: { inv(probability: number, mean: number, deviation: number): number };
  readonly beta: { inv(probability: number, alpha: number, beta: number): number };
}

const require = createRequire(import.meta.url);
const jStat = (): JStat => require("jstat");

/** The last bits of powers and logarithms differ between Node versions, and must not reach a result. */
export function portable(value: number): number {
  return Number(value.toPrecision(7));
}

/** The quantile of Student's t. At 0.975 with 4 degrees of freedom it is 2.776445. */
export function studentQuantile(probability: number, degreesOfFreedom: number): number {
  return portable(jStat().studentt.inv(probability, degreesOfFreedom));
}

/** The quantile of the standard normal distribution. At 0.975 it is 1.959964. */
export function normalQuantile(probability: number): number {
  return portable(jStat().normal.inv(probability, 0, 1));
}

export function betaQuantile(probability: number, alpha: number, beta: number): number {
  return portable(jStat().beta.inv(probability, alpha, beta));
}
