import { ALL_CONTEXT, type Command } from "../command.js";
import { type SwitchOptions, switchOptions } from "./options.js";
import type { SwitchResult } from "./result.js";
import { runSwitch } from "./switch.js";
import { KEY_NOTE } from "./thinker-options.js";
import { switchView } from "./view.js";

export const command: Command<SwitchOptions, SwitchResult> = {
  options: switchOptions,
  context: ALL_CONTEXT,
  note: `--policy is the actor, by default the scene's bundled one. A file of replies is an earlier run's replies.jsonl.\n${KEY_NOTE}`,
  examples: ["tickgap switch --scene deadly-corridor --think-time 200ms --seeds 1..30"],
  run: runSwitch,
  view: switchView,
};
