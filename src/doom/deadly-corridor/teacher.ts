import { type Policy, statelessPolicy } from "../../engine/policy.js";
import { MOVE_FORWARD, MOVE_LEFT, MOVE_RIGHT } from "../core/buttons.js";
import { type DoomMonster, type DoomObservation, distanceTo, isNearer } from "../core/observation.js";

const NEAR_UNITS = 80;

function nearestEnemy(observation: DoomObservation): DoomMonster | undefined {
  let nearest: DoomMonster | undefined;
  for (const enemy of observation.monsters) {
    if (!nearest || isNearer(observation, enemy, nearest)) nearest = enemy;
  }
  return nearest;
}

function isNear(observation: DoomObservation, enemy: DoomMonster): boolean {
  return distanceTo(observation, enemy) < NEAR_UNITS;
}

/** Runs forward, and sidesteps away from the nearest enemy while it is near. It never turns or shoots. */
export const teacher: Policy<DoomObservation, number> = statelessPolicy((observation: DoomObservation) => {
  const enemy = nearestEnemy(observation);
  if (!enemy || !isNear(observation, enemy)) return MOVE_FORWARD;
  return enemy.y > observation.y ? MOVE_RIGHT : MOVE_LEFT;
});

/** "enemy near north d7 | enemies 6 | progress 1 | health 80". It describes the nearest enemy alone. */
export function sentence(observation: DoomObservation): string {
  const { x, y, health, monsters } = observation;
  const rest = `enemies ${monsters.length} | progress ${Math.trunc(x / 100)} | health ${20 * Math.floor(health / 20)}`;
  const enemy = nearestEnemy(observation);
  if (!enemy) return rest;
  const range = isNear(observation, enemy) ? "near" : "far";
  const tens = Math.floor(distanceTo(observation, enemy) / 10);
  return `enemy ${range} ${enemy.y > y ? "north" : "south"} d${tens} | ${rest}`;
}

export const sentenceTeacher: Policy<DoomObservation, number> = statelessPolicy(
  (observation: DoomObservation) => {
    const words = sentence(observation);
    if (!words.startsWith("enemy near")) return MOVE_FORWARD;
    return words.startsWith("enemy near north") ? MOVE_RIGHT : MOVE_LEFT;
  },
);
