import { ALL_CONTEXT, type Command } from "../command.js";
import { type SweepOptions, type SweepResult, sweep, sweepOptions } from "./sweep.js";
import { sweepView } from "./view.js";

export const command: Command<SweepOptions, SweepResult> = {
  options: sweepOptions,
  context: ALL_CONTEXT,
  note: "The default policies are the scene's bundled deciders.",
  examples: ["tickgap sweep --policy ranked --schedule iid:5% --schedule iid:25% --seeds 1..30"],
  run: sweep,
  view: sweepView,
};
