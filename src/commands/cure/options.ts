import type { z } from "zod";
import { suiteOptions } from "../../experiment/suite.js";
import { flag, textFlag, wholeFlag } from "../../run/options.js";
import { requireOption } from "../requirements.js";

export const cureOptions = suiteOptions.omit({ predict: true }).extend({
  forecastTicks: wholeFlag(
    "<count>",
    "the most ticks that training a forecaster may play, or 0 for none (default: as many as the other cures took)",
    0,
    5_000_000,
  ),
  baseline: textFlag(
    "<label>",
    "also give each policy's improvement over this one, each on its own schedule",
  ),
  require: requireOption,
  teacher: flag(
    "<policy>",
    "a policy to try in each one's place (default: the scene's own, if any)",
    suiteOptions.shape.teacher,
  ),
});
export type CureOptions = z.input<typeof cureOptions>;
