// Runs after the ball, where the teacher runs to where it will land.
import { type Move, moveToward, type View } from "./scene.js";

export function policy({ ball, paddle }: View): Move {
  return moveToward(ball, paddle);
}
