// The options that several commands share.

import { z } from "zod";
import { DEFAULT_SCENE } from "../loaders/bundled.js";
import { flag, listOption, numberOption, wholeOption } from "../run/options.js";
import { DEFAULT_SCHEDULE, SCHEDULE_EXAMPLES } from "../schedules/schedules.js";
import { UNITS } from "../stats/sample.js";

const NO_MARGIN = "expected a number above 0, or for a rate a percentage such as 5%";
const margin = z.union(
  [
    numberOption(z.number().positive(NO_MARGIN)),
    z.string().regex(/^(?=.*[1-9])\d*\.?\d{1,6} ?%$/, NO_MARGIN),
  ],
  NO_MARGIN,
);

/** Which scene is played, and by what rules of timing. They hold for every arm. */
export const sceneOptions = z.strictObject({
  scene: flag(
    "<scene>",
    "a bundled name, gym:ID, a .py, .ts or .js file, or a finite world in .json",
    z.string().min(1).default(DEFAULT_SCENE),
  ),
  tick: flag("<time>", "a Python scene's tick, such as 20ms or 50Hz", z.string().optional()),
  idle: flag("<json>", "a Python scene's action before the first decision", z.string().optional()),
  lag: flag(
    "<ticks>",
    "ticks from an answer's arrival to its effect (default: the scene's)",
    wholeOption(0, 1000).optional(),
  ),
  observationDelay: flag(
    "<ticks>",
    "how old each observation is, in every arm",
    wholeOption(0, 1000).default(0),
  ),
  onSkip: flag(
    "<rule>",
    "repeat the last action on a skipped tick, or idle",
    z.enum(["repeat", "idle"]).default("repeat"),
  ),
  chunkAlign: flag(
    "<rule>",
    "skip a chunk's elapsed steps, or play it from its start",
    z.enum(["elapsed", "start"]).default("elapsed"),
  ),
});

export const metricOptions = z.strictObject({
  metric: flag(
    "<name>",
    "one of the scene's metrics, a count, or a ratio such as hits/shots (default: its first)",
    z.string().min(1).optional(),
  ),
  margin: flag(
    "<loss>",
    "the largest loss that does not matter: in the metric's units, or 5% for a rate",
    margin.optional(),
  ),
  lowerIsBetter: flag("", "the metric is a cost", z.boolean().optional()),
  unit: flag(
    "<unit>",
    "what counts once: each seed, or as in the paper each distinct game",
    z.enum(UNITS).default("seed"),
  ),
});

export const baselineOption = flag(
  "<label>",
  "also give each policy's improvement over this one, and the verdict",
  z.string().min(1).optional(),
);

/** Who plays what, on which schedules and seeds. */
export const experimentOptions = z.strictObject({
  policy: flag(
    "<policy...>",
    "[LABEL=]POLICY[,hold=K][,stale=K][@SCHEDULE], with POLICY a bundled name, a model, a .py, .ts or .js file, or a URL",
    listOption.optional(),
  ),
  teacher: flag(
    "<policy>",
    "the policy to measure against (default: the scene's own)",
    z.string().min(1).optional(),
  ),
  schedule: flag(
    "<spec...>",
    `${SCHEDULE_EXAMPLES}, or a log's path`,
    listOption.default([DEFAULT_SCHEDULE]),
  ),
  seeds: flag("<first..last>", "the seeds to play, both ends included", z.string().default("860000..860099")),
  ...sceneOptions.shape,
  ...metricOptions.shape,
});

export type ExperimentOptions = z.input<typeof experimentOptions>;
export type MetricChoice = z.input<typeof metricOptions>;
