import type { Command } from "commander";
import { renderLive } from "../../report/text/live.js";
import { live } from "../../study/live.js";
import { addExamples, addFlags, METRIC_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  addFlags(command, "scene", "policy", "teacher", "seeds")
    .option("--runs <count>", "how often every arm plays every seed (default: 1)")
    .option("--impose <spec>", "make the teacher and every policy keep to this schedule, such as iid:8%")
    .option("--lanes <count>", "episodes at once, if they pass a calibration against solo play (default: 1)")
    .option("--engine <name>", "twin, or your own vizdoom through --python (default: twin)");
  addFlags(command, ...METRIC_FLAGS, "baseline", "python", "timeout", "out", "json");
  addExamples(
    command,
    ["tickgap live --scene deadly-corridor --policy sentence-teacher --impose fixed:60ms --seeds 1"],
    "An episode of defend-the-center takes about 35 s, and the defaults (its bundled deciders on\n" +
      "seeds 860000..860099) take hours. Recordings go to --out, or else to the working folder.",
  );
  command.action((flags: Flags) => runCommand(flags, live, renderLive));
}
