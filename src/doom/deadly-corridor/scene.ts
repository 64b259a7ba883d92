import { MOVE_FORWARD, MOVE_LEFT, MOVE_RIGHT } from "../core/buttons.js";
import { createTopView, DOOM_TIMING, type DoomScene } from "../core/scene.js";
import { Corridor } from "./corridor.js";
import { CORRIDOR } from "./level.js";
import { CHAINGUN_GUY, SHOTGUN_GUY, ZOMBIEMAN } from "./species.js";
import { sentence, sentenceTeacher, teacher } from "./teacher.js";

/** The player is rewarded for going east, past six gunners, toward a suit of armour. */
export const deadlyCorridor: DoomScene = {
  ...DOOM_TIMING,
  metrics: {
    reward: { count: "reward", unit: "points", better: "higher", margin: 5 },
    survival: { count: "ticks", unit: "ticks", better: "higher", least: 0 },
    damageTaken: { count: "damageTaken", better: "lower", least: 0 },
  },
  start: (seed) => new Corridor(seed),
  actions: [
    { name: "forward", description: "run forward", action: MOVE_FORWARD },
    { name: "strafe-left", description: "strafe left", action: MOVE_LEFT },
    { name: "strafe-right", description: "strafe right", action: MOVE_RIGHT },
  ],
  sentences: { plain: sentence },
  teacher,
  sentenceTeacher,
  topView: createTopView(CORRIDOR, [ZOMBIEMAN, SHOTGUN_GUY, CHAINGUN_GUY]),
};
