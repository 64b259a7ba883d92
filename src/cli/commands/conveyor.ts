import type { Command } from "commander";
import { renderConveyor } from "../../report/text/conveyor.js";
import { conveyor } from "../../study/conveyor.js";
import { addExamples, addFlags, RUN_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";

export function define(command: Command): void {
  command
    .option(
      "--policy <policy...>",
      "[LABEL=]POLICY: teacher, sentence-teacher, original, untrained, random, a model, a .py, .ts or .js file, or a URL",
    )
    .option("--delay <time...>", "added to every answer: a time such as 380ms, a comma list, or latency:FILE")
    .option("--jitter <time>", "50ms makes each delay uniform within ±50 ms (default: 0)")
    .option("--round-trip <time>", "what a model, file or URL takes before the delay (default: 3.7ms)")
    .option("--line <line>", "A, B or a YAML file (default: A)")
    .option("--belt <mode>", "running, or waiting for each answer (default: running)")
    .option("--servers <count>", "requests queue for this many servers (default: no queue)")
    .option("--parts <count>", "parts in each episode (default: 500)");
  addFlags(command, "seeds", "margin", "unit", ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap conveyor", "tickgap conveyor --policy original --delay 200ms,300ms --jitter 50ms --servers 1"],
    "The defaults are teacher, original, untrained and random; delays of 0, 200, 340, 360, 370, 380,\n" +
      "400 and 600 ms; seeds 950000..950009; and a margin of one escape's cost in 1,000 parts.",
  );
  command.action((flags: Flags) => runCommand(flags, conveyor, renderConveyor));
}
