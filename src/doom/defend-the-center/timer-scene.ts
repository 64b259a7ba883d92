// The second reading of the paper's teacher: "14 ticks after its previous shot" is a timer, and not the pistol's state.

import { statelessPolicy } from "../../engine/policy.js";
import { type Episode, type Scene, steppedBy } from "../../engine/scene.js";
import type { DoomObservation } from "../core/observation.js";
import { defendTheCenter } from "./scene.js";
import { createTeacher } from "./teacher.js";

const TIMER_TICKS = 14;

function start(seed: number): Episode<DoomObservation, number> {
  const episode = defendTheCenter.start(seed);
  let [{ ammo }, readyAt] = [episode.observe(), 0];
  const step = (action: number): void => {
    episode.step(action);
    const left = episode.observe().ammo;
    if (left < ammo) readyAt = episode.tick + TIMER_TICKS;
    ammo = left;
  };
  return steppedBy(episode, step, {
    observe: () => ({ ...episode.observe(), ready: episode.tick >= readyAt }),
  });
}

const teacher = createTeacher();

/** The third reading: the demonstrations come from a teacher that does not pull the trigger of an empty gun. */
const holdsFire = statelessPolicy(
  (observation: DoomObservation) =>
    teacher
      .start(0)
      .decide({ ...observation, ready: observation.ready && observation.ammo > 0 }, 0) as number,
);

/** The same world, in which `ready` is that timer's. The teacher and the sentences read it as they read the pistol's. */
export const timerScene: Scene<DoomObservation, number> = {
  ...defendTheCenter,
  start,
  policies: { ...defendTheCenter.policies, "holds-fire": holdsFire },
};
