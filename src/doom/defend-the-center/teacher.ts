import { type Policy, statelessPolicy } from "../../engine/policy.js";
import { ATTACK, MOVE_LEFT, MOVE_RIGHT, TURN_LEFT, TURN_RIGHT } from "../core/buttons.js";
import { type DoomMonster, type DoomObservation, isNearer } from "../core/observation.js";
import { phaseOf, plainSentence } from "./sentence.js";
import { Cone, NARROWING_CONE, View } from "./view.js";

const view = new View();

/** The rule while the nearest enemy in view is not ahead. With none in view it turns left. */
function search(isOnTheRight: boolean): number {
  return isOnTheRight ? TURN_RIGHT : TURN_LEFT;
}

/** The rule while it is ahead. */
function engage(phase: "left" | "right", isReady: boolean): number {
  return (phase === "left" ? MOVE_LEFT : MOVE_RIGHT) | (isReady ? ATTACK : 0);
}

function nearestInView(observation: DoomObservation): DoomMonster | undefined {
  const { monsters } = observation;
  let nearest: DoomMonster | undefined;
  for (let index = 0; index < monsters.length; index++) {
    const enemy = monsters[index];
    if (view.contains(enemy) && (nearest === undefined || isNearer(observation, enemy, nearest)))
      nearest = enemy;
  }
  return nearest;
}

/** The scripted teacher. Its cone narrows with distance, unless `coneDegrees` fixes it. */
export function createTeacher(coneDegrees?: number): Policy<DoomObservation, number> {
  const cone = coneDegrees === undefined ? NARROWING_CONE : new Cone(coneDegrees, coneDegrees);
  return statelessPolicy((observation: DoomObservation) => {
    view.moveTo(observation, observation.angleDegrees);
    const enemy = nearestInView(observation);
    const side = enemy === undefined ? "left" : view.side(enemy, cone);
    return side === "ahead" ? engage(phaseOf(observation), observation.ready) : search(side === "right");
  });
}

export const sentenceTeacher: Policy<DoomObservation, number> = statelessPolicy(
  (observation: DoomObservation) => {
    const sentence = plainSentence(observation);
    if (!sentence.startsWith("enemy ahead")) return search(sentence.startsWith("enemy right"));
    return engage(sentence.includes("phase left") ? "left" : "right", sentence.includes("gun ready"));
  },
);
