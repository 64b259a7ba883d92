import type { Command } from "commander";
import { renderPlay } from "../../report/text/play.js";
import { play } from "../../study/play.js";
import { addExamples, addFlags, EXPERIMENT_FLAGS, RUN_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  addFlags(command, ...EXPERIMENT_FLAGS, ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap play --policy teacher --schedule fixed:50ms"],
    "The defaults are the scene's first bundled decider, iid:8% and seeds 860000..860099.",
  );
  command.action((flags: Flags) => runCommand(flags, play, renderPlay));
}
