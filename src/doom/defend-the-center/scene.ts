import { ATTACK, MOVE_LEFT, MOVE_RIGHT, TURN_LEFT, TURN_RIGHT } from "../core/buttons.js";
import { createTopView, DOOM_TIMING, type DoomScene } from "../core/scene.js";
import { Arena } from "./arena.js";
import { ARENA } from "./level.js";
import { DEMON, MARINE } from "./monsters.js";
import { plainSentence, rankedSentence } from "./sentence.js";
import { createTeacher, sentenceTeacher } from "./teacher.js";

/** The player stands in a round room with a pistol, and monsters walk in from the edge. */
export const defendTheCenter: DoomScene = {
  ...DOOM_TIMING,
  metrics: {
    accuracy: { count: "hits", per: "shots", better: "higher", margin: 2 },
    kills: { count: "kills", better: "higher", least: 0 },
    survival: { count: "ticks", unit: "ticks", better: "higher", least: 0 },
    hitsTaken: { count: "hitsTaken", better: "lower", least: 0 },
    reaction: { count: "reactionTicks", per: "reactions", unit: "ticks", better: "lower", least: 0 },
  },
  start: (seed) => new Arena(seed),
  actions: [
    { name: "turn-left", description: "turn left", action: TURN_LEFT },
    { name: "turn-right", description: "turn right", action: TURN_RIGHT },
    { name: "fire", description: "fire the gun", action: ATTACK },
    { name: "strafe-left", description: "strafe left", action: MOVE_LEFT },
    { name: "strafe-right", description: "strafe right", action: MOVE_RIGHT },
    { name: "fire-strafe-left", description: "fire the gun and strafe left", action: ATTACK | MOVE_LEFT },
    { name: "fire-strafe-right", description: "fire the gun and strafe right", action: ATTACK | MOVE_RIGHT },
  ],
  sentences: { plain: plainSentence, ranked: rankedSentence },
  teacher: createTeacher(),
  sentenceTeacher,
  policies: { "wide-cone": createTeacher(6) },
  topView: createTopView(ARENA, [DEMON, MARINE]),
};
