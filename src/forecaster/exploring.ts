// Episodes to learn from, in a scene that runs on this thread. python/tickgap/exploring.py has the same for a Python scene.

import { createRandom, randomIndex } from "../engine/random.js";
import type { Episode, Scene } from "../engine/scene.js";
import { steppedBy } from "../engine/scene.js";
import type { Transitions } from "./experience.js";
import { flatten, partsOf, withNumbers } from "./parts.js";
import { actionAsNumbers } from "./policy.js";
/** Gives the episode with noise on its actions, and what has been kept of it. */
export function exploring(
  episode: Episode,
  scene: Omit<Scene, "start">,
  seed: number,
  noise: number,
): { episode: Episode; transitions(): Transitions } {
  const random = createRandom(seed, "exploring");
  const { parts: observation, others } = partsOf(episode.observe());
  const { parts: action } = partsOf(actionAsNumbers(scene, scene.idle));
  const isDiscrete = Boolean(scene.isDiscrete || scene.actions || scene.candidates);
  // A scene states no bounds, so each number of an action keeps within what the policy has played.
  const lows = flatten(actionAsNumbers(scene, scene.idle), action);
  const highs = [...lows];
  const numbers: number[] = [];

  function disturbed(given: unknown, seen: unknown): unknown {
    if (isDiscrete) {
      const options = random() < noise ? (scene.candidates?.(seen) ?? scene.actions ?? []) : [];
      return options.length > 0 ? options[randomIndex(random, options.length)].action : given;
    }
    const noisy = flatten(given, action).map((value, at) => {
      [lows[at], highs[at]] = [Math.min(lows[at], value), Math.max(highs[at], value)];
      // Three uniform draws are near enough to a normal one, and the same on every machine.
      const change = noise * (highs[at] - lows[at]) * (random() + random() + random() - 1.5);
      return Math.max(lows[at], Math.min(value + change, highs[at]));
    });
    return withNumbers(given, action, noisy);
  }

  return {
    episode: steppedBy(episode, (given) => {
      const seen = episode.observe();
      const played = noise > 0 ? disturbed(given, seen) : given;
      flatten(actionAsNumbers(scene, played), action, flatten(seen, observation, numbers));
      episode.step(played);
    }),
    transitions: () => ({
      ...{ observation, others, action, isChoice: lows.map(() => isDiscrete) },
      numbers: Buffer.from(Float32Array.from(numbers).buffer).toString("base64"),
    }),
  };
}
