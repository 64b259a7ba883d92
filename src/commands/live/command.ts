import type { Command } from "../command.js";
import { live } from "./live.js";
import type { LiveResult } from "./result.js";
import { type LiveOptions, liveOptions } from "./setup.js";
import { liveView } from "./view.js";

export const command: Command<LiveOptions, LiveResult> = {
  options: liveOptions,
  context: ["python", "timeout", "out"],
  note:
    "An episode of defend-the-center takes about 35 s, and the defaults (its bundled deciders on\n" +
    "100 seeds) take hours. Recordings go to --out, or else to the working folder.",
  examples: ["tickgap live --scene deadly-corridor --policy sentence-teacher --impose fixed:60ms --seeds 1"],
  run: live,
  view: liveView,
};
