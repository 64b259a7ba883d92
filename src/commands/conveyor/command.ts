import { ALL_CONTEXT, type Command } from "../command.js";
import { type ConveyorResult, conveyor } from "./conveyor.js";
import { type ConveyorOptions, conveyorOptions } from "./inputs.js";
import { conveyorView } from "./view.js";

export const command: Command<ConveyorOptions, ConveyorResult> = {
  options: conveyorOptions,
  context: ALL_CONTEXT,
  examples: [
    "tickgap conveyor",
    "tickgap conveyor --policy original --delay 200ms,300ms --jitter 50ms --servers 1",
  ],
  run: conveyor,
  view: conveyorView,
};
