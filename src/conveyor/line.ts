import { z } from "zod";
import { gapTicks } from "../emulator/gaps.js";
import { FAMILIES } from "./parts.js";

function between(least: number, most: number, what = "a number"): z.ZodNumber {
  const error = `expected ${what} from ${least} to ${most}`;
  return z.number({ error }).min(least, { error }).max(most, { error });
}

function fromPercent(value: unknown): unknown {
  return typeof value === "string" && /^[\d.]+\s*%$/.test(value) ? Number(value.slice(0, -1)) / 100 : value;
}

const cost = between(0, 1e12, "a cost");

const settings = z.strictObject({
  version: z.literal(1).default(1),
  speedMetersPerSecond: between(0.001, 100).default(1),
  spacingMeters: between(0.001, 100).default(0.24),
  distanceMeters: between(0.001, 100, "the diverter to lie after the camera, at a distance").default(0.4),
  tickMs: between(0.01, 10_000).default(20),
  defectRate: z.preprocess(fromPercent, between(0, 1, "a share, such as 0.08 or 8%,")).default(0.08),
  families: z.array(z.enum(FAMILIES)).min(1).default(FAMILIES.slice(0, 3)),
  costs: z
    .strictObject({
      escape: cost.default(100),
      falseRejection: cost.default(20),
      lineStop: cost.default(10),
      escalation: cost.default(5),
      rework: cost.default(1),
    })
    .prefault({}),
  buffer: z.strictObject({ capacity: between(1, 1e6).int(), partsPerMinute: between(0.01, 1e6) }).optional(),
});

/** An inspection line, with the keys of its YAML file. */
export type Line = z.output<typeof settings>;

/** From one part's arrival at the camera to the next one's. */
export function intervalMs(line: Line): number {
  return (1000 * line.spacingMeters) / line.speedMetersPerSecond;
}

/** From the camera to the diverter. */
export function deadlineMs(line: Line): number {
  return (1000 * line.distanceMeters) / line.speedMetersPerSecond;
}

/** The last tick before the deadline, and so the longest that an answer may take. It is 380 ms on line A. */
export function lastTickMs(line: Line): number {
  return (gapTicks(deadlineMs(line), line.tickMs) - 1) * line.tickMs;
}

/** A line file. What it leaves out is line A's. */
export const lineSchema = settings.refine((line) => lastTickMs(line) > 0, {
  path: ["distanceMeters"],
  error:
    "a part reaches the diverter within one tick, so even an instant answer is late. Raise it, or " +
    "lower tickMs or speedMetersPerSecond.",
});

export const LINES: Readonly<Record<"A" | "B", Line>> = {
  A: lineSchema.parse({}),
  B: lineSchema.parse({ families: FAMILIES, buffer: { capacity: 12, partsPerMinute: 240 } }),
};
