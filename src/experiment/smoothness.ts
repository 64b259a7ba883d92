import { type Episode, steppedBy } from "../engine/scene.js";
import { flatten, partsOf } from "../forecaster/parts.js";
import { SQUARED_CHANGE } from "../stats/rows.js";
/** The same episode, which also counts how much its actions change. python/tickgap/smoothness.py has the same. */
export function countingChanges(episode: Episode): Episode {
  let [last, total]: [number[], number] = [[], 0];
  const step = (action: unknown): void => {
    const numbers = flatten(action, partsOf(action).parts);
    for (const [at, before] of last.length === numbers.length ? last.entries() : [])
      total += ((numbers[at] - before) * (numbers[at] - before)) / numbers.length;
    last = numbers;
    episode.step(action);
  };
  return steppedBy(episode, step, { counts: () => ({ ...episode.counts(), [SQUARED_CHANGE]: total }) });
}
