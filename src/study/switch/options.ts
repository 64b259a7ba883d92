import { z } from "zod";
import { TRIGGERS, type Trigger } from "../../switch/gate.js";
import { MODES, type Mode } from "../../switch/player.js";
import { type ExperimentOptions, experimentOptions } from "../experiment/options.js";
import { listOption, numberOption, wholeOption } from "../run/options.js";
import { type ThinkerOptions, thinkerOptions } from "./thinker-options.js";

/** `policy` is the actor. */
export interface SwitchOptions extends ExperimentOptions, ThinkerOptions {
  /** A time such as `2s`, `latency:FILE` or `measured`. The default is `1s` for the oracle, and otherwise `measured`. */
  readonly thinkTime?: string;
  /** The thinking times to scan. By default the scan rises from 100 ms for as long as asking pays. */
  readonly scan?: string | readonly string[];
  /** What the gated arm does when its gate opens. The default is `switch`. */
  readonly mode?: Mode;
  /** The default is all five. `none` makes a gate that never opens. */
  readonly triggers?: string | readonly (Trigger | "none")[];
  /** The confidence under which a decision is unsure. The default is 0.6. */
  readonly unsureBelow?: number;
  /** Keeps to a plan until its command is done, and not for its hold. */
  readonly commit?: boolean;
  /** The least that a plan holds. The default is 0. */
  readonly minHold?: string;
  /** From the start of one thought to the next. The default is 6 s times the window scale. */
  readonly coolDown?: string;
  /** What the paper's windows are multiplied by. The default is the scene's length of a game over 180 s. */
  readonly windowScale?: number;
  /** How many games the decision log covers. The default is 100. */
  readonly logGames?: number;
}

const share = "expected a number from 0 to 1";
const scale = "expected a number from 0.001 to 1000";

export const switchOptions = experimentOptions.extend({
  ...thinkerOptions.shape,
  thinkTime: z.string().trim().min(1).optional(),
  scan: listOption.optional(),
  mode: z.enum(MODES).default("switch"),
  triggers: listOption
    .transform((texts) => texts.flatMap((text) => text.toLowerCase().split(/\s*,\s*/)))
    .pipe(z.array(z.enum([...TRIGGERS, "none"])))
    .default([...TRIGGERS]),
  unsureBelow: numberOption(z.number(share).min(0, share).max(1, share)).default(0.6),
  commit: z.boolean().default(false),
  minHold: z.string().optional(),
  coolDown: z.string().optional(),
  windowScale: numberOption(z.number(scale).min(0.001, scale).max(1000, scale)).optional(),
  logGames: wholeOption(0, 5000).default(100),
});
