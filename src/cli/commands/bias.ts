import type { Command } from "commander";
import { renderBias } from "../../report/text/bias.js";
import { bias } from "../../study/bias.js";
import { addExamples, addFlags, RUN_FLAGS, TIMING_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  command
    .option("--share <share>", "the skipped share that the schedules have in common (default: 10%)")
    .option("--runs <ticks...>", "mean lengths of a run of skipped ticks (default: 1 2 3 5 10)")
    .option("--skip-at <tick...>", "ticks to skip, one at a time (default: 1 2 5 20 100)");
  addFlags(
    command,
    "scene",
    "teacher",
    "seeds",
    "metric",
    "lowerIsBetter",
    "unit",
    ...TIMING_FLAGS,
    ...RUN_FLAGS,
  );
  addExamples(
    command,
    ["tickgap bias --share 8% --runs 2 5 --seeds 1..30"],
    "Only the teacher plays. To measure another policy, give it as --teacher.",
  );
  command.action((flags: Flags) => runCommand(flags, bias, renderBias));
}
