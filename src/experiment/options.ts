// The options that several commands share.

import { z } from "zod";
import { ALIGNMENTS } from "../emulator/client.js";
import { waitingRuleShape } from "../emulator/waiting.js";
import { DEFAULT_SCENE } from "../loaders/bundled.js";
import {
  flag,
  listFlag,
  numberOption,
  switchFlag,
  textFlag,
  wholeFlag,
  wholeOption,
} from "../run/options.js";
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

export const SCENE_HELP =
  "the environment: a bundled name, gym:ID, a .py, .ts or .js file, or a finite world in .json";
export const MAX_DELAY_TICKS = 1000;
const NO_DELAY = `expected a whole number from 0 to ${MAX_DELAY_TICKS}, or a time such as 100ms`;
const ticksOrTime = z.union(
  [wholeOption(0, MAX_DELAY_TICKS), z.string().regex(/\d ?[a-zµ]?s$/i, NO_DELAY)],
  NO_DELAY,
);

/** Which scene is played, and by what rules of timing. They hold for every arm. */
export const sceneOptions = z.strictObject({
  scene: textFlag("<scene>", SCENE_HELP).default(DEFAULT_SCENE),
  tick: textFlag("<time>", "a Python scene's tick, such as 20ms or 50Hz"),
  idle: textFlag(
    "<json>",
    "a Python scene's idle action, which is played until the first answer takes effect",
  ),
  lag: wholeFlag(
    "<ticks>",
    "ticks from an answer's arrival to its effect (default: the scene's, or 1)",
    0,
    1000,
  ),
  period: textFlag(
    "<time>",
    "the control period, a whole multiple of the tick, such as 20ms or tick (default: the scene's, or one tick)",
  ),
  maxTicks: wholeFlag(
    "<ticks>",
    "where to cut off a Python scene's episodes (default: its own limit, or its _max_episode_steps)",
    1,
    1_000_000,
  ),
  observationDelay: flag(
    "<age>",
    "how old each observation is when it is sent: ticks, or a time such as 100ms",
    ticksOrTime,
  ).default(0),
  onSkip: flag(
    "<rule>",
    "what is played when no action is due: repeat, idle, or idle but for some components, as in keep:-1 (default: the scene's, or repeat, but continuous chunks need one)",
    waitingRuleShape.optional(),
  ),
  chunkAlign: flag(
    "<rule>",
    "where an arriving chunk starts: played skips one action for each that was played since its observation, elapsed skips one for each tick, and start skips none (default: played)",
    z.enum(ALIGNMENTS).optional(),
  ),
});
export type SceneOptions = z.output<typeof sceneOptions>;

export const metricOptions = z.strictObject({
  metric: textFlag(
    "<name>",
    "one of the scene's metrics, a count, or a ratio such as hits/shots (default: its first)",
  ),
  margin: flag(
    "<loss>",
    "the largest loss that you accept: in the metric's units, or 5% for a rate",
    margin.optional(),
  ),
  lowerIsBetter: switchFlag("the metric is a cost"),
  unit: flag(
    "<unit>",
    "what intervals count once: each seed, or each distinct game, which merges seeds with equal episodes",
    z.enum(UNITS).default("seed"),
  ),
});

export const baselineOption = textFlag(
  "<label>",
  "also give each policy's improvement over this one, and the verdict",
);

/** Who plays what, on which schedules and seeds. */
export const experimentOptions = z.strictObject({
  policy: listFlag(
    "<policy...>",
    "[LABEL=]POLICY[,SETTING=VALUE][@SCHEDULE], with POLICY a bundled name, a model, a .py, .ts or .js file, or a URL, and settings such as execute=8, every=4, blend=0.7 or queue=50",
  ),
  teacher: textFlag("<policy>", "a better policy to compare with (default: the scene's own)"),
  schedule: listFlag("<spec...>", `the latency to impose: ${SCHEDULE_EXAMPLES}, or a log's path`).default([
    DEFAULT_SCHEDULE,
  ]),
  seeds: textFlag("<first..last>", "the seeds to play, both ends included").default("860000..860099"),
  ...sceneOptions.shape,
  ...metricOptions.shape,
});

export type ExperimentOptions = z.input<typeof experimentOptions>;
export type MetricChoice = z.input<typeof metricOptions>;
