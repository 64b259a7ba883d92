import { formatSeeds, MAX_SEED, parseSeeds } from "../../io/seeds.js";
import type { View } from "../../report/view.js";
import { commandLine, withPython } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import { ALL_CONTEXT, type Command } from "../command.js";
import { nextRun } from "../next.js";
import { featuredSplit, type SplitOptions, type SplitResult, split, splitOptions } from "./split.js";
import { splitView } from "./view.js";

/** Nothing where no policy needs a fix, more seeds where the first one's verdict waits for them, and else `cure`. */
function nextStep({ plan, splits }: SplitResult, context?: RunContext): View["next"] {
  const { schedule, policies } = featuredSplit(splits);
  const all = splits.flatMap((split) => Object.values(split.policies));
  if (all.length > 0 && all.every(({ remedy }) => remedy === "none")) return undefined;
  const [own] = Object.values(policies);
  if (!own?.seedsToSettle || own.first) return nextRun("cure", plan, { schedule }, context);
  const { first } = parseSeeds(String(plan.options.seeds));
  const seeds = formatSeeds({ first, last: Math.min(MAX_SEED, first + own.seedsToSettle - 1) });
  return {
    words: "Next, play more seeds",
    command: withPython(commandLine("split", splitOptions, { ...plan.options, seeds }), context),
  };
}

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
    next: nextStep(result, context),
  }),
};
