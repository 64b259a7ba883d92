import type { Command } from "commander";
import { renderSplit } from "../../report/text/split.js";
import { split } from "../../study/split.js";
import { addExamples, addFlags, EXPERIMENT_FLAGS, RUN_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  addFlags(command, ...EXPERIMENT_FLAGS, "baseline", ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap split --policy original --schedule fixed:60ms --seeds 1..30"],
    "The defaults are the scene's bundled deciders, iid:8% and seeds 860000..860099.\n" +
      "--policy and --schedule repeat. A label given to several models stands for them all.",
  );
  command.action((flags: Flags) => runCommand(flags, split, renderSplit));
}
