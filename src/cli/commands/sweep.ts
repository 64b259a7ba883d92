import type { Command } from "commander";
import { renderSweep } from "../../report/text/sweep.js";
import { sweep } from "../../study/sweep.js";
import { addExamples, addFlags, EXPERIMENT_FLAGS, RUN_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  addFlags(command, ...EXPERIMENT_FLAGS, "baseline");
  command.option("--budget-ticks <ticks>", "the longest latency that the budget's scan tries (default: 20)");
  addFlags(command, ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap sweep --policy ranked --schedule iid:5% --schedule iid:25% --seeds 1..30"],
    "The default schedules are iid:0% to iid:20% in steps of 4%, and bursty:10%. Other defaults are split's.",
  );
  command.action((flags: Flags) => runCommand(flags, sweep, renderSweep));
}
