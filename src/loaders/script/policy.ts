import type { Player, Policy } from "../../engine/policy.js";
import { InputError } from "../../io/input-error.js";
import { show } from "./checked-policy.js";
import { type Exports, loadModule } from "./module.js";
import { POLICY, watch } from "./watch.js";

type Factory = (seed: number) => unknown;

const FACTORY_NAMES = ["makePolicy", "make_policy"];

function hasMethod<Name extends string>(value: unknown, name: Name): value is Record<Name, Factory> {
  return typeof (value as Exports | undefined)?.[name] === "function";
}

function toPlayer(made: unknown): Player {
  if (typeof made === "function") return { decide: made as Player["decide"] };
  if (hasMethod(made, "decide")) return made as Player;
  throw new InputError(
    `A policy must start as a function of the observation, or an object with decide(), but gave ${show(made)}.`,
  );
}

/** The policy of a factory in users' code, with every call under the time-out. The factory may need awaiting. */
export function watchedPolicy(start: Factory): Policy {
  const decide = (player: Player, observation: unknown, tick: number): unknown =>
    watch.call(POLICY, () => player.decide(observation, tick));
  return {
    start(seed) {
      const made = watch.call(POLICY, () => start(seed));
      if (made instanceof Promise)
        return { decide: async (observation, tick) => decide(toPlayer(await made), observation, tick) };
      const player = toPlayer(made);
      return {
        decide: (observation, tick) => decide(player, observation, tick),
        probabilities: player.probabilities?.bind(player),
      };
    },
  };
}

function factoryOf(exports: Exports): Factory {
  const factory = FACTORY_NAMES.map((name) => exports[name]).find((found) => typeof found === "function");
  if (factory) return factory as Factory;
  const found = exports.policy ?? exports.default;
  if (hasMethod(found, "start") && !("tickMs" in found)) return (seed) => found.start(seed);
  if (typeof found === "function" && hasMethod(found.prototype, "start"))
    return factoryOf({ default: Reflect.construct(found, []) });
  if (typeof found === "function" && hasMethod(found.prototype, "decide"))
    return (seed) => Reflect.construct(found, [seed]);
  if (typeof found === "function" && FACTORY_NAMES.includes(found.name)) return found as Factory;
  if (typeof found === "function" || hasMethod(found, "decide")) return () => found;
  throw new InputError(
    "Found no policy. Export policy(observation), makePolicy(seed), or an object with start(seed) as the default.",
  );
}

export async function loadUserPolicy(path: string): Promise<Policy> {
  return watchedPolicy(await loadModule(path, factoryOf));
}
