import type { Sentence } from "../../engine/scene.js";
import { type DoomObservation, isNearer } from "../core/observation.js";
import { distanceOf, offsetOf, sees, sideOf } from "./view.js";

/** The way to strafe, which changes every 10 tics. */
export function phaseOf({ tic }: DoomObservation): "left" | "right" {
  return tic % 20 < 10 ? "left" : "right";
}

function createSentence(labels: readonly string[]): Sentence<DoomObservation> {
  return (observation) => {
    const enemies = observation.monsters
      .filter((enemy) => sees(observation, enemy))
      .sort((one, other) => (isNearer(observation, one, other) ? -1 : 1));
    const parts = enemies.slice(0, labels.length).map((enemy, rank) => {
      const offset = offsetOf(observation, enemy);
      const distance = distanceOf(observation, enemy);
      return `${labels[rank]} ${sideOf(offset, distance)} a${3 * Math.floor(Math.abs(offset) / 3)} d${Math.floor(distance / 100)}`;
    });
    const gun = observation.ready ? "ready" : "busy";
    const ammo = 5 * Math.floor(observation.ammo / 5);
    return [
      ...parts,
      `enemies ${enemies.length} | phase ${phaseOf(observation)} | gun ${gun} | ammo ${ammo}`,
    ].join(" | ");
  };
}

/** "enemy left a6 d3 | enemy right a21 d7 | enemies 2 | phase left | gun ready | ammo 15" */
export const plainSentence = createSentence(["enemy", "enemy", "enemy"]);

/** The same with "e1", "e2" and "e3", so that a bag of n-grams can tell which enemy is nearest. */
export const rankedSentence = createSentence(["e1", "e2", "e3"]);
