import { ALL_CONTEXT, type Command } from "../command.js";
import { cure } from "./cure.js";
import { type CureOptions, cureOptions } from "./options.js";
import type { CureResult } from "./result.js";
import { cureView } from "./view.js";

export const command: Command<CureOptions, CureResult> = {
  options: cureOptions,
  context: ALL_CONTEXT,
  note: "It needs no teacher. A forecaster that it trains is saved in --out, or else in the working folder.\nWith several policies, each perhaps on its own @SCHEDULE, it also says which to deploy.",
  examples: ["tickgap cure --policy original --schedule fixed:50ms --seeds 1..30"],
  run: cure,
  view: cureView,
};
