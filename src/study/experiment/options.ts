import { z } from "zod";
import type { MetricChoice } from "../../catalog/metrics.js";
import { DEFAULT_SCENE } from "../../catalog/specs.js";
import type { ControlRules } from "../../emulator/controller.js";
import { UNITS } from "../../stats/sample.js";
import { listOption, numberOption, wholeOption } from "../run/options.js";

const DEFAULT_SEEDS = "860000..860099";
const NO_MARGIN = "expected a number above 0, or for a rate a percentage such as 5%";
export const MARGIN_IN_PERCENT = /^(?=.*[1-9])\d*\.?\d{1,6} ?%$/;

/** Which scene is played, and by what rules of timing. They hold for every arm. */
export interface SceneOptions extends ControlRules {
  /** A bundled name, `gym:ID`, or a `.py`, `.ts` or `.js` file. The default is `defend-the-center`. */
  readonly scene?: string;
  /** A Python scene's tick, such as `20ms` or `50Hz`. */
  readonly tick?: string;
  /** A Python scene's idle action, in JSON. */
  readonly idle?: string;
  /** Ticks from an answer's arrival to its effect, up to 1,000. The default is the scene's. */
  readonly lag?: number;
  /** How many ticks old each observation is, up to 1,000. The default is 0. */
  readonly observationDelay?: number;
}

/** Who plays what, on which schedules and seeds. */
export interface ExperimentOptions extends SceneOptions, MetricChoice {
  /** Each as `[LABEL=]POLICY[,hold=K][,stale=K][@SCHEDULE]`. The default is the scene's bundled deciders. */
  readonly policy?: string | readonly string[];
  /** A policy to use as the teacher, in place of the scene's own. */
  readonly teacher?: string;
  /** Specs such as `fixed:60ms`. The default is `iid:8%`. */
  readonly schedule?: string | readonly string[];
  /** Both ends included. The default is `860000..860099`. */
  readonly seeds?: string;
}

export const sceneOptions = z.strictObject({
  scene: z.string().min(1).default(DEFAULT_SCENE),
  tick: z.string().optional(),
  idle: z.string().optional(),
  lag: wholeOption(0, 1000).optional(),
  observationDelay: wholeOption(0, 1000).default(0),
  onSkip: z.enum(["repeat", "idle"]).default("repeat"),
  chunkAlign: z.enum(["elapsed", "start"]).default("elapsed"),
});

export const metricOptions = z.strictObject({
  metric: z.string().min(1).optional(),
  margin: z
    .union(
      [numberOption(z.number().positive(NO_MARGIN)), z.string().regex(MARGIN_IN_PERCENT, NO_MARGIN)],
      NO_MARGIN,
    )
    .optional(),
  lowerIsBetter: z.boolean().optional(),
  unit: z.enum(UNITS).default("seed"),
});

export const experimentOptions = sceneOptions.extend({
  policy: listOption.optional(),
  teacher: z.string().min(1).optional(),
  schedule: listOption.optional(),
  seeds: z.string().default(DEFAULT_SEEDS),
  ...metricOptions.shape,
});
