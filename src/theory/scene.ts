import type { Chance } from "../emulator/markov-host.js";
import { statelessPolicy } from "../engine/policy.js";
import { createRandom } from "../engine/random.js";
import type { Episode, Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import type { World } from "./world.js";

function draw(chances: readonly Chance[], uniform: number): number {
  let rest = uniform;
  for (const { state, probability } of chances) {
    rest -= probability;
    if (rest < 0) return state;
  }
  return chances[chances.length - 1].state;
}

function startEpisode(world: World, seed: number): Episode<string, string> {
  // One draw a tick whatever is played, so that two policies on one seed meet the same luck.
  const random = createRandom(seed, "finite world");
  let state = draw(world.start, random());
  let [tick, reward] = [0, 0];
  return {
    get tick() {
      return tick;
    },
    get done() {
      return tick === world.horizon || world.effects[state].length === 0;
    },
    observe: () => world.states[state],
    step(action) {
      const effect = world.effects[state][world.actions.indexOf(action)];
      if (!effect) {
        throw new InputError(
          `The world has no action ${JSON.stringify(action)}. It has ${world.actions.join(", ")}.`,
        );
      }
      reward += effect.reward;
      state = draw(effect.next, random());
      tick++;
    },
    counts: () => ({ reward }),
  };
}

/** A finite world for the emulator to play. An observation is a state's name, and an action is an action's name. */
export function worldScene(world: World): Scene<string, string> {
  const { states, actions, tickMs, lag, margin } = world;
  const numberOf = new Map(states.map((name, index) => [name, index]));
  const policies = Object.fromEntries(
    [...world.policies].map(([name, table]) => [
      name,
      statelessPolicy((state: string) => actions[table[numberOf.get(state) as number]]),
    ]),
  );
  return {
    tickMs,
    lag,
    idle: actions[world.idle],
    metrics: { return: { count: "reward", better: "higher", ...(margin !== undefined && { margin }) } },
    start: (seed) => startEpisode(world, seed),
    actions: actions.map((name) => ({ name, description: name, action: name })),
    sentences: { plain: (state) => state },
    teacher: policies.teacher,
    policies,
  };
}
