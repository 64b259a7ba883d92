import type { z } from "zod";
import { suiteOptions } from "../../experiment/suite.js";
import { flag } from "../../run/options.js";

export const cureOptions = suiteOptions.omit({ predict: true }).extend({
  teacher: flag(
    "<policy>",
    "a policy to try in each one's place (default: the scene's own, if any)",
    suiteOptions.shape.teacher,
  ),
});
export type CureOptions = z.input<typeof cureOptions>;
