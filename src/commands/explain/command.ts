import { ALL_CONTEXT, type Command } from "../command.js";
import { type ExplainOptions, type ExplainResult, explain, explainOptions } from "./explain.js";
import { explainView } from "./view.js";

export const command: Command<ExplainOptions, ExplainResult> = {
  options: explainOptions,
  context: ALL_CONTEXT,
  note:
    "It takes one policy and one schedule, and needs a teacher and discrete actions.\n" +
    "The default policy is the scene's first bundled decider.",
  examples: ["tickgap explain --policy original --seeds 1..30"],
  run: explain,
  view: explainView,
};
