import { z } from "zod";
import type { Chance } from "../emulator/markov-host.js";
import { readText } from "../io/files.js";
import { codedError, InputError, validate } from "../io/input-error.js";
import { parseJson } from "../io/json-lines.js";
import { sum } from "../stats/moments.js";
import type { Effect, Table, World } from "./world.js";

const MAX_STATES = 100_000;
const MAX_ACTIONS = 1000;
const MAX_POLICIES = 100;
const MAX_HORIZON = 100_000;
const MAX_REWARD = 1e9;
/** Lets a third be written as 0.333333. */
const SUM_TOLERANCE = 1e-5;
const NAMES_SHOWN = 10;

const Distribution = z.union(
  [z.string(), z.record(z.string(), z.number().min(0))],
  "expected a state's name, or a probability for each of several",
);

const WorldFile = z.strictObject({
  version: z.literal(1, 'expected "version": 1, which every finite world states'),
  description: z.string().optional(),
  horizon: z.int().min(2).max(MAX_HORIZON),
  tickMs: z.number().positive().default(20),
  lag: z.int().min(0).max(1000).default(0),
  margin: z.number().positive().optional(),
  actions: z.array(z.string().min(1)).min(1).max(MAX_ACTIONS),
  idle: z.string(),
  start: Distribution,
  states: z.record(
    z.string(),
    z.record(
      z.string(),
      z.strictObject({ reward: z.number().min(-MAX_REWARD).max(MAX_REWARD).default(0), next: Distribution }),
    ),
  ),
  policies: z.record(z.string(), z.record(z.string(), z.string())).default({}),
});

/** Gives each name its number, and refuses any other. */
function numbering(names: readonly string[], noun: string): (name: string, place: string) => number {
  const numbers = new Map(names.map((name, index) => [name, index]));
  const known = `${names.slice(0, NAMES_SHOWN).join(", ") || "none"}${names.length > NAMES_SHOWN ? " and more" : ""}`;
  return (name, place) => {
    const number = numbers.get(name);
    if (number === undefined)
      throw new InputError(`${place}: there is no ${noun} "${name}". There are ${known}.`);
    return number;
  };
}

function limit(count: number, most: number, place: string): void {
  if (count > most) throw codedError("over-limit", `${place}: there are ${count}, and the limit is ${most}.`);
}

/** The world that a file's JSON describes. `path` names it in messages. */
export function parseWorld(json: unknown, path = "the world"): World {
  const { version: _, description: __, ...file } = validate(WorldFile, json, path);
  const { actions } = file;
  const states = Object.keys(file.states);
  limit(states.length, MAX_STATES, `${path}: states`);
  limit(Object.keys(file.policies).length, MAX_POLICIES, `${path}: policies`);
  const twice = actions.find((name, index) => actions.indexOf(name) < index);
  if (twice) throw new InputError(`${path}: actions: "${twice}" is listed twice.`);
  const stateOf = numbering(states, "state");
  const actionOf = numbering(actions, "action");

  const readChances = (stated: z.output<typeof Distribution>, place: string): Chance[] => {
    const entries = typeof stated === "string" ? [[stated, 1] as const] : Object.entries(stated);
    const total = sum(entries.map(([, probability]) => probability));
    if (Math.abs(total - 1) > SUM_TOLERANCE) {
      throw new InputError(
        `${place}: the probabilities add up to ${Number(total.toPrecision(7))}, and not to 1.`,
      );
    }
    return entries
      .map(([name, probability]) => ({ state: stateOf(name, place), probability: probability / total }))
      .filter(({ probability }) => probability > 0);
  };

  const effects = Object.entries(file.states).map(([state, byAction]): Effect[] => {
    const place = `${path}: states.${state}`;
    const listed = Object.keys(byAction).map((action) => actionOf(action, place));
    if (listed.length === 0) return [];
    return actions.map((action) => {
      if (!Object.hasOwn(byAction, action)) {
        throw new InputError(
          `${place}: "${action}" is missing. List every action, or none where the episode ends.`,
        );
      }
      const { reward, next } = byAction[action];
      return { reward, next: readChances(next, `${place}.${action}.next`) };
    });
  });

  const start = readChances(file.start, `${path}: start`);
  const over = start.find(({ state }) => effects[state].length === 0);
  if (over)
    throw new InputError(
      `${path}: start: "${states[over.state]}" has no actions, so no episode can start there.`,
    );

  const idle = actionOf(file.idle, `${path}: idle`);
  const policies = Object.entries(file.policies).map(([name, choices]): [string, Table] => {
    const place = `${path}: policies.${name}`;
    if (!/^[\w-]+$/.test(name) || name === "idle") {
      throw new InputError(
        `${place}: a policy's name holds only letters, digits, - and _, and is not "idle".`,
      );
    }
    for (const state of Object.keys(choices)) stateOf(state, place);
    const table = states.map((state, index) => {
      if (Object.hasOwn(choices, state)) return actionOf(choices[state], `${place}.${state}`);
      if (effects[index].length === 0) return idle;
      throw new InputError(`${place}: it has no action for the state "${state}".`);
    });
    return [name, table];
  });
  return { ...file, states, idle, start, effects, policies: new Map(policies) };
}

export function readWorld(path: string): World {
  return parseWorld(parseJson(readText(path), path), path);
}
