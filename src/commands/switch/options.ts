import { z } from "zod";
import { experimentOptions } from "../../experiment/options.js";
import {
  flag,
  listFlag,
  listOption,
  rangeOption,
  switchFlag,
  textFlag,
  wholeFlag,
} from "../../run/options.js";
import { TRIGGERS, UNSURE_BELOW } from "../../switch/gate.js";
import { MODES } from "../../switch/switch.js";
import { thinkerOptions } from "./thinker-options.js";

const triggers = listOption
  .transform((texts) => texts.flatMap((text) => text.toLowerCase().split(/\s*,\s*/)))
  .pipe(z.array(z.enum([...TRIGGERS, "scene", "learned", "none"])));

export const switchOptions = z.strictObject({
  ...thinkerOptions.shape,
  thinkTime: textFlag("<time>", "2s, latency:FILE or measured (default: 1s for the oracle, else measured)"),
  scan: listFlag("<time...>", "the thinking times to scan (default: upward from 100ms while asking pays)"),
  mode: flag(
    "<mode>",
    "what an open gate leads to: switch, advise, narrate, rule or off",
    z.enum(MODES).default("switch"),
  ),
  triggers: flag(
    "<name...>",
    "what opens the gate: also learned, scene or none. The usual five bring the scene's own with them",
    triggers.default([...TRIGGERS]),
  ),
  judge: textFlag("<url>", "the System One server of the learned trigger (default: the actor's)"),
  noFrames: switchFlag("send no pictures, to the thinker or the actor"),
  basics: switchFlag("tell the thinker the scene's basics"),
  noRepeats: switchFlag("withhold from the thinker what the actor keeps repeating"),
  unsureBelow: flag(
    "<confidence>",
    "the top probability under which the actor is unsure",
    rangeOption(0, 1).default(UNSURE_BELOW),
  ),
  commit: switchFlag("keep to a plan until its command is done, and not for its hold").default(false),
  minHold: textFlag("<time>", "the least that a plan holds (default: 0)"),
  coolDown: textFlag(
    "<time>",
    "from the start of one thought to the next (default: 6s times the window scale)",
  ),
  windowScale: flag(
    "<factor>",
    "multiplies the paper's windows (default: a game's length over 180 s)",
    rangeOption(0.001, 1000).optional(),
  ),
  logGames: wholeFlag("<count>", "how many games decisions.jsonl in --out covers", 0, 5000).default(100),
  ...experimentOptions.shape,
});

/** `policy` is the actor. */
export type SwitchOptions = z.input<typeof switchOptions>;
