import { ALL_CONTEXT, type Command } from "../command.js";
import { nextRun } from "../next.js";
import { featuredSplit, type SplitOptions, type SplitResult, split, splitOptions } from "./split.js";
import { splitView } from "./view.js";

export const command: Command<SplitOptions, SplitResult> = {
  options: splitOptions,
  context: ALL_CONTEXT,
  note:
    "The default policies are the scene's bundled deciders.\n" +
    "--policy and --schedule repeat. A label given to several models stands for them all.",
  examples: ["tickgap split --policy original --schedule fixed:60ms --seeds 1..30"],
  run: split,
  view: (result, context) => ({
    ...splitView(result),
    next: nextRun("cure", result.plan, { schedule: featuredSplit(result.splits).schedule }, context),
  }),
};
