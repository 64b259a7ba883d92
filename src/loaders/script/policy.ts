import { NO_TIMELINE, type Player, type Policy } from "../../engine/policy.js";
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
  if (typeof made === "function")
    return { decide: made as Player["decide"], observe: (made as Partial<Player>).observe };
  if (hasMethod(made, "decide")) return made as Player;
  throw new InputError(
    `A policy must start as a function of the observation, or an object with decide(), but gave ${show(made)}.`,
  );
}

/** The policy of a factory in users' code, with every call under the time-out. The factory may need awaiting. */
export function watchedPolicy(
  start: Factory,
  convert = (observation: unknown): unknown => observation,
): Policy {
  const watched = (player: Player): Player => {
    const needsTimeline = player.decide.length > 2 || player.observe !== undefined;
    return {
      decide(observation, tick, timing) {
        if (needsTimeline && !timing) throw new InputError(NO_TIMELINE);
        return watch.call(POLICY, () => player.decide(convert(observation), tick, timing));
      },
      observe:
        player.observe &&
        ((observation, tick) => watch.call(POLICY, () => player.observe?.(convert(observation), tick))),
      probabilities: player.probabilities?.bind(player),
    };
  };
  return {
    start(seed) {
      const made = watch.call(POLICY, () => start(seed));
      if (!(made instanceof Promise)) return watched(toPlayer(made));
      let player: Player | undefined;
      return {
        async decide(observation, tick, timing) {
          if (!player) {
            player = watched(toPlayer(await made));
            player.observe?.(observation, tick);
          }
          return player.decide(observation, tick, timing);
        },
        get observe() {
          return player?.observe;
        },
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
  if (typeof found === "function" && hasMethod(exports, "observe"))
    return () => ({ decide: found, observe: exports.observe });
  if (typeof found === "function" || hasMethod(found, "decide")) return () => found;
  throw new InputError(
    "Found no policy. Export policy(observation), makePolicy(seed), or an object with start(seed) as the default.",
  );
}

/** `convert` is given each observation first. */
export async function loadUserPolicy(
  path: string,
  convert?: (observation: unknown) => unknown,
): Promise<Policy> {
  return watchedPolicy(await loadModule(path, factoryOf), convert);
}
