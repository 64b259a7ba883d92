// What may follow a policy's name, as in `act.py,execute=8`.

import { ALIGNMENTS, type ClientSettings } from "../emulator/client.js";
import { MAX_FORECAST_TICKS } from "../forecaster/model.js";
import { InputError } from "../io/input-error.js";
import { parseNumber, parseWhole } from "../io/quantities.js";
import { EFFORTS, type Effort } from "./http/chat-terms.js";

export interface PolicySettings extends ClientSettings {
  /** How many actions the policy hands out from a queue of its own, one for each call. */
  readonly queue?: number;
  /** How many of its own last decisions a Python policy is given with each observation. */
  readonly memory?: number;
  /** A forecaster's file. */
  readonly forecast?: string;
  /** Ticks that the forecaster looks ahead, in place of the delay that it was trained for. */
  readonly ahead?: number;
  /** How many actions the policy and its forecaster plan for each request. */
  readonly rollout?: number;
  /** The saved `VecNormalize` that a Stable-Baselines3 model learnt behind, or `none`. */
  readonly normalize?: string;
  /** A file that turns observations into what a policy server reads. */
  readonly map?: string;
  /** Ticks for which each decision is held. */
  readonly hold?: number;
  /** Ticks by which each decision is stale. */
  readonly stale?: number;
  /** With 0, a server is sent no pictures. */
  readonly frames?: number;
  /** The model to ask a server for. */
  readonly model?: string;
  /** The `reasoning_effort` to ask a chat model for. */
  readonly effort?: Effort;
  /** A text file that holds a chat model's system prompt. */
  readonly prompt?: string;
}

export const MAX_MEMORY = 100;
export const NO_NORMALIZER = "none";
const MAX_SETTING_TICKS = 10_000;

const ticksFrom = (least: number) => (text: string, place: string) =>
  parseWhole(text, place, least, MAX_SETTING_TICKS);

const oneOf = (names: readonly string[]) => (text: string, place: string) => {
  const found = names.find((name) => name === text.trim().toLowerCase());
  if (found) return found;
  throw new InputError(`expected ${names.join(", ")}, but found "${text}".`, place);
};

const READERS: Readonly<Record<keyof PolicySettings, (text: string, place: string) => unknown>> = {
  every: ticksFrom(1),
  execute: ticksFrom(1),
  blend: (text, place) => parseNumber(text, place, 0, 1),
  ensemble: (text, place) => parseNumber(text, place, -10, 10),
  align: oneOf(ALIGNMENTS),
  queue: ticksFrom(1),
  memory: (text, place) => parseWhole(text, place, 0, MAX_MEMORY),
  forecast: String,
  ahead: (text, place) => parseWhole(text, place, 1, MAX_FORECAST_TICKS),
  rollout: (text, place) => parseWhole(text, place, 1, MAX_FORECAST_TICKS),
  normalize: (text) => (text.trim().toLowerCase() === NO_NORMALIZER ? NO_NORMALIZER : text),
  hold: ticksFrom(0),
  stale: ticksFrom(0),
  frames: (text, place) => parseWhole(text, place, 0, 1),
  model: String,
  effort: oneOf(EFFORTS),
  prompt: String,
  map: String,
};
export const SETTING_NAMES = Object.keys(READERS)
  .map((name) => `${name}=`)
  .join(", ");

const CLIENT_KEYS: readonly string[] = ["every", "execute", "blend", "ensemble", "align"];
/** Settings of which a client can have only one. */
const RIVALS = [
  ["execute", "every"],
  ["execute", "blend"],
  ["execute", "ensemble"],
  ["execute", "align"],
  ["blend", "ensemble"],
  ["forecast", "memory"],
  ["rollout", "hold"],
  ["rollout", "stale"],
] as const;

export function isSetting(key: string): key is keyof PolicySettings {
  return Object.hasOwn(READERS, key);
}

/** Adds one setting to those that came before it in `text`. */
export function withSetting(
  earlier: PolicySettings,
  key: keyof PolicySettings,
  value: string,
  text: string,
): PolicySettings {
  const settings: PolicySettings = { ...earlier, [key]: READERS[key](value, `${key}= of a policy`) };
  const clash = RIVALS.find((pair) => pair.every((name) => settings[name] !== undefined));
  if (!clash) return settings;
  throw new InputError(
    `${text} has ${clash[0]}= and ${clash[1]}=, which ${clash[0] === "forecast" || clash[0] === "rollout" ? "do not go together" : "are two different clients"}. Choose one.`,
  );
}

export function hasClient(settings: PolicySettings): boolean {
  return Object.entries(settings).some(([key, value]) => CLIENT_KEYS.includes(key) && value !== undefined);
}

/** Adds what a policy states for itself, where the user has not said otherwise. A client is taken or left as a whole. */
export function withOwnSettings<Given extends PolicySettings>(given: Given, own: PolicySettings = {}): Given {
  const added = Object.entries(own).filter(
    ([key]) => !Object.hasOwn(given, key) && !(CLIENT_KEYS.includes(key) && hasClient(given)),
  );
  return added.reduce(
    (settings, [key, value]) =>
      withSetting(settings, key as keyof PolicySettings, String(value), "The policy") as Given,
    given,
  );
}
