import type { Command } from "../command.js";
import { type BoundsOptions, type BoundsResult, bounds, boundsOptions } from "./bounds.js";
import { boundsView } from "./view.js";

export const command: Command<BoundsOptions, BoundsResult> = {
  options: boundsOptions,
  context: ["threads", "out"],
  examples: ["tickgap bounds", "tickgap bounds --schedule fixed:60ms --mismatch iid:66% --lag 1"],
  run: bounds,
  view: boundsView,
};
