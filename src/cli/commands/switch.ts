import type { Command } from "commander";
import { renderSwitch } from "../../report/text/switch.js";
import { runSwitch } from "../../study/switch.js";
import { addExamples, addFlags, EXPERIMENT_FLAGS, RUN_FLAGS } from "../flags.js";
import { type Flags, runCommand } from "../run.js";
import { addThinkerFlags, KEY_NOTE } from "../thinker-flags.js";

export function define(command: Command): void {
  addThinkerFlags(command, "an earlier run's replies.jsonl")
    .option("--think-time <time>", "2s, latency:FILE or measured (default: 1s for the oracle, else measured)")
    .option("--scan <time...>", "the thinking times to scan (default: upward from 100ms while asking pays)")
    .option("--mode <mode>", "what an open gate leads to: switch, advise, rule or off (default: switch)")
    .option("--triggers <name...>", "any of unsure, blocked, stuck, loop and novelty, or none (default: all)")
    .option(
      "--unsure-below <confidence>",
      "the top probability under which the actor is unsure (default: 0.6)",
    )
    .option("--commit", "keep to a plan until its command is done, and not for its hold")
    .option("--min-hold <time>", "the least that a plan holds (default: 0)")
    .option(
      "--cool-down <time>",
      "from the start of one thought to the next (default: 6s times the window scale)",
    )
    .option("--window-scale <factor>", "multiplies the paper's windows (default: a game's length over 180 s)")
    .option("--log-games <count>", "how many games decisions.jsonl in --out covers (default: 100)");
  addFlags(command, ...EXPERIMENT_FLAGS, ...RUN_FLAGS);
  addExamples(
    command,
    ["tickgap switch --scene deadly-corridor --think-time 200ms --seeds 1..30"],
    `--policy is the actor. The defaults are the scene's bundled one, iid:8% and seeds 860000..860099.\n${KEY_NOTE}`,
  );
  command.action((flags: Flags) => runCommand(flags, runSwitch, renderSwitch));
}
