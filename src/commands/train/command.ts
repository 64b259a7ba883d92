import { ALL_CONTEXT, type Command } from "../command.js";
import { type TrainOptions, trainOptions } from "./options.js";
import { type TrainResult, train } from "./train.js";
import { trainView } from "./view.js";

export const command: Command<TrainOptions, TrainResult> = {
  options: trainOptions,
  context: ALL_CONTEXT,
  note:
    "The teacher plays --seeds paused, and DAgger the seeds that follow. With --hindsight all play on --schedule.\n" +
    "--out takes a path that ends in .safetensors, or a folder for model.safetensors and result.json.",
  examples: ["tickgap train --sentence ranked --seeds 700000..700029 --steps 500"],
  run: train,
  view: trainView,
};
