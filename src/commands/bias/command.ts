import { ALL_CONTEXT, type Command } from "../command.js";
import { type BiasOptions, type BiasResult, bias, biasOptions } from "./bias.js";
import { biasView } from "./view.js";

export const command: Command<BiasOptions, BiasResult> = {
  options: biasOptions,
  context: ALL_CONTEXT,
  note: "Only the teacher plays. To measure another policy, give it as --teacher.",
  examples: ["tickgap bias --share 8% --runs 2 5 --seeds 1..30"],
  run: bias,
  view: biasView,
};
