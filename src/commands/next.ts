import { suiteOptions } from "../experiment/suite.js";
import type { View } from "../report/view.js";
import { commandLine, withPython } from "../run/command-line.js";
import type { RunContext } from "../run/context.js";
import type { Plan } from "../run/result.js";

/** What `split`, `cure` and `play` all take, and so carries over from one run to the next. */
const carried = suiteOptions.omit({ predict: true });

const PURPOSES = {
  cure: "Next, find the cheapest cure that you can deploy",
  split: "Next, find how much of the loss is due to latency",
};

/** The same run under another command. `changes` replace options of its plan. */
export function nextRun(
  name: keyof typeof PURPOSES,
  { options }: Plan,
  changes: object,
  context?: RunContext,
): View["next"] {
  const own = { ...options, ...changes };
  return { words: PURPOSES[name], command: withPython(commandLine(name, carried, own), context) };
}
