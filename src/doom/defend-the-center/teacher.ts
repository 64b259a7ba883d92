import { type Policy, statelessPolicy } from "../../engine/policy.js";
import { ATTACK, MOVE_LEFT, MOVE_RIGHT, TURN_LEFT, TURN_RIGHT } from "../core/buttons.js";
import { type DoomMonster, type DoomObservation, distanceTo, isNearer } from "../core/observation.js";
import { phaseOf, plainSentence } from "./sentence.js";
import { type Side, sideOf, View } from "./view.js";

const view = new View();

/** The teacher's rules, given the side of the nearest enemy in view. With none in view it searches to the left. */
function choose(side: Side | undefined, phase: "left" | "right", isReady: boolean): number {
  if (side !== "ahead") return side === "right" ? TURN_RIGHT : TURN_LEFT;
  return (phase === "left" ? MOVE_LEFT : MOVE_RIGHT) | (isReady ? ATTACK : 0);
}

function nearestInView(observation: DoomObservation): DoomMonster | undefined {
  const { monsters } = observation;
  let nearest: DoomMonster | undefined;
  for (let index = 0; index < monsters.length; index++) {
    const enemy = monsters[index];
    if (view.contains(enemy) && (!nearest || isNearer(observation, enemy, nearest))) nearest = enemy;
  }
  return nearest;
}

/** The scripted teacher. Its cone narrows with distance, unless `coneDegrees` fixes it. */
export function createTeacher(coneDegrees?: number): Policy<DoomObservation, number> {
  return statelessPolicy((observation: DoomObservation) => {
    view.moveTo(observation, observation.angleDegrees);
    const enemy = nearestInView(observation);
    const side =
      enemy && sideOf(view.offsetDegrees(enemy), distanceTo(observation, enemy), coneDegrees, coneDegrees);
    return choose(side, phaseOf(observation), observation.ready);
  });
}

export const sentenceTeacher: Policy<DoomObservation, number> = statelessPolicy(
  (observation: DoomObservation) => {
    const sentence = plainSentence(observation);
    const side = /^enemy (\w+)/.exec(sentence)?.[1] as Side | undefined;
    return choose(side, sentence.includes("phase left") ? "left" : "right", sentence.includes("gun ready"));
  },
);
