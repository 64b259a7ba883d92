import { z } from "zod";
import type { MetricChoice } from "../../catalog/metrics.js";
import { type ExperimentOptions, experimentOptions } from "../experiment/options.js";
import type { EngineName } from "../jobs/live.js";
import { wholeOption } from "../run/options.js";

export interface LiveOptions
  extends Pick<ExperimentOptions, "scene" | "policy" | "teacher" | "seeds">,
    MetricChoice {
  /** How often every arm plays every seed, up to 1,000. The default is 1. */
  readonly runs?: number;
  /** A schedule, such as `iid:8%`, that the teacher and every policy are made to keep to. */
  readonly impose?: string;
  /** Episodes at once, up to 64, if a calibration allows it. The default is 1. */
  readonly lanes?: number;
  /** What runs the scene: our own `twin` (the default), or the user's `vizdoom`. */
  readonly engine?: EngineName;
  /** The label of the policy that the others' improvement is measured from. */
  readonly baseline?: string;
}

export const liveOptions = experimentOptions
  .pick({
    scene: true,
    policy: true,
    teacher: true,
    seeds: true,
    metric: true,
    margin: true,
    lowerIsBetter: true,
    unit: true,
  })
  .extend({
    runs: wholeOption(1, 1000).default(1),
    impose: z.string().trim().min(1).optional(),
    lanes: wholeOption(1, 64).default(1),
    engine: z.enum(["twin", "vizdoom"]).default("twin"),
    baseline: z.string().min(1).optional(),
  });

export type CheckedLiveOptions = z.output<typeof liveOptions>;
