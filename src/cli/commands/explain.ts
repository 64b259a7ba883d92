import type { Command } from "commander";
import { renderExplain } from "../../report/text/explain.js";
import { explain } from "../../study/explain.js";
import { addExamples, addFlags, EXPERIMENT_FLAGS, RUN_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  addFlags(command, ...EXPERIMENT_FLAGS);
  command.option(
    "--kinds <count>",
    "how many kinds of error to measure, the most frequent first (default: 50)",
  );
  addFlags(command, ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap explain --policy original --seeds 1..30"],
    "It takes one policy and one schedule, and needs a teacher and discrete actions.\n" +
      "The defaults are the scene's first bundled decider, iid:8% and seeds 860000..860099.",
  );
  command.action((flags: Flags) => runCommand(flags, explain, renderExplain));
}
