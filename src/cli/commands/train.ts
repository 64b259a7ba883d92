import type { Command } from "commander";
import { renderTrain } from "../../report/text/train.js";
import { modelPathOf } from "../../study/train/out.js";
import { train } from "../../study/train.js";
import { addExamples, addFlags, RUN_FLAGS, TIMING_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  addFlags(command, "scene", "teacher", "seeds")
    .option(
      "--sentence <style>",
      "which of the scene's sentences to read, such as ranked (default: its first)",
    )
    .option("--training-seed <seed>", "draws the first weights and the batches (default: 31)")
    .option("--steps <count>", "steps of Adam in each training (default: 2500)")
    .option(
      "--dagger-rounds <count>",
      "let the decider play on --schedule, add the teacher's labels, and retrain (default: 0)",
    )
    .option("--dagger-games <count>", "games in each round (default: 60)")
    .option(
      "--volume-control",
      "replace the rounds' rows by as many from new teacher games (default rounds: 2)",
    );
  addFlags(command, "schedule", ...TIMING_FLAGS, ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap train --sentence ranked --seeds 700000..700029 --steps 500"],
    "The teacher plays seeds 700000..700299 paused, and DAgger the seeds that follow on iid:8%.\n" +
      "--out takes a path that ends in .safetensors, or a folder for model.safetensors and result.json.",
  );
  command.action((flags: Flags) =>
    runCommand(flags, train, (result) =>
      renderTrain(result, flags.out ? modelPathOf(String(flags.out)) : undefined),
    ),
  );
}
