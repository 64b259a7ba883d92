import { z } from "zod";
import { baselineOption, experimentOptions, metricOptions } from "../../experiment/options.js";
import { flag, textOption, wholeOption } from "../../run/options.js";

export const liveOptions = experimentOptions
  .pick({ scene: true, policy: true, teacher: true, seeds: true })
  .extend({
    runs: flag("<count>", "how often every arm plays every seed", wholeOption(1, 1000).default(1)),
    impose: flag(
      "<spec>",
      "make the teacher and every policy keep to this schedule, such as iid:8%",
      textOption.optional(),
    ),
    lanes: flag(
      "<count>",
      "episodes at once, if they pass a calibration against solo play",
      wholeOption(1, 64).default(1),
    ),
    engine: flag(
      "<name>",
      "twin, or your own vizdoom through --python",
      z.enum(["twin", "vizdoom"]).default("twin"),
    ),
    ...metricOptions.shape,
    baseline: baselineOption,
  });

export type LiveOptions = z.input<typeof liveOptions>;
export type CheckedLiveOptions = z.output<typeof liveOptions>;
