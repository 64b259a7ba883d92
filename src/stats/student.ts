import { createRequire } from "node:module";

interface JStat {
  readonly studentt: { inv(probability: number, degreesOfFreedom: number): number };
}

const require = createRequire(import.meta.url);

/** The quantile of Student's t. At 0.975 with 4 degrees of freedom it is 2.776445. */
export function studentQuantile(probability: number, degreesOfFreedom: number): number {
  const jStat: JStat = require("jstat");
  // Rounded, since the last bits of the powers inside differ between Node versions.
  return Number(jStat.studentt.inv(probability, degreesOfFreedom).toPrecision(7));
}
