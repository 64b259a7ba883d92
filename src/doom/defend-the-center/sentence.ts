import type { Sentence } from "../../engine/scene.js";
import { type DoomMonster, type DoomObservation, distanceTo, isNearer } from "../core/observation.js";
import { type Side, sideOf, View } from "./view.js";

const SIDES: readonly Side[] = ["left", "ahead", "right"];

const view = new View();

/** The way to strafe, which changes every 10 tics. */
export function phaseOf({ tic }: DoomObservation): "left" | "right" {
  return tic % 20 < 10 ? "left" : "right";
}

/** Fills the start of `enemies` with those in view, nearest first, and counts them. */
function listInView(observation: DoomObservation, enemies: DoomMonster[]): number {
  let count = 0;
  for (const enemy of observation.monsters) {
    if (!view.contains(enemy)) continue;
    let rank = count++;
    for (; rank > 0 && isNearer(observation, enemy, enemies[rank - 1]); rank--)
      enemies[rank] = enemies[rank - 1];
    enemies[rank] = enemy;
  }
  return count;
}

/** Each clause is spelt once and then found by its numbers, since turning numbers into text is slow. */
function createSentence(labels: readonly string[]): Sentence<DoomObservation> {
  const enemies: DoomMonster[] = [];
  const enemyClauses = labels.map((): string[] => []);
  const statusClauses: string[][] = [];

  function enemyClause(observation: DoomObservation, rank: number): string {
    const offset = view.offsetDegrees(enemies[rank]);
    const distance = distanceTo(observation, enemies[rank]);
    const side = sideOf(offset, distance);
    const threes = Math.floor(Math.abs(offset) / 3);
    const hundreds = Math.floor(distance / 100);
    const key = (hundreds * 16 + threes) * SIDES.length + SIDES.indexOf(side);
    enemyClauses[rank][key] ??= [labels[rank], side, `a${3 * threes}`, `d${hundreds}`, "| "].join(" ");
    return enemyClauses[rank][key];
  }

  function statusClause(observation: DoomObservation, count: number): string {
    const phase = phaseOf(observation);
    const gun = observation.ready ? "ready" : "busy";
    const fives = Math.floor(observation.ammo / 5);
    const key = fives * 4 + (phase === "left" ? 2 : 0) + (observation.ready ? 1 : 0);
    statusClauses[count] ??= [];
    statusClauses[count][key] ??= [
      `enemies ${count}`,
      `phase ${phase}`,
      `gun ${gun}`,
      `ammo ${5 * fives}`,
    ].join(" | ");
    return statusClauses[count][key];
  }

  return (observation) => {
    view.moveTo(observation, observation.angleDegrees);
    const count = listInView(observation, enemies);
    let sentence = statusClause(observation, count);
    for (let rank = Math.min(count, labels.length) - 1; rank >= 0; rank--) {
      sentence = enemyClause(observation, rank) + sentence;
    }
    return sentence;
  };
}

/** "enemy left a6 d3 | enemy right a21 d7 | enemies 2 | phase left | gun ready | ammo 15" */
export const plainSentence = createSentence(["enemy", "enemy", "enemy"]);

/** The same with "e1", "e2" and "e3", so that a bag of n-grams can tell which enemy is nearest. */
export const rankedSentence = createSentence(["e1", "e2", "e3"]);
