import { cos, sin } from "../core/angles.js";
import { UNIT } from "../core/fixed.js";
import { type DoomMonster, type DoomObservation, squaredDistance } from "../core/observation.js";

const VIEW_DEGREES = 45;
const DEGREES_PER_RADIAN = 180 / Math.PI;
const ANGLES_PER_DEGREE = 0x1_0000_0000 / 360;

/** Over four times what the engine's sine table can be wrong by, as a share of a vector's size. */
const TABLE_TOLERANCE = 0.01 * UNIT;

/** The bearing of a vector minus the player's angle: from −180° to 180°, positive to the left. */
export function offsetDegrees(dx: number, dy: number, angleDegrees: number): number {
  const offset = Math.atan2(dy, dx) * DEGREES_PER_RADIAN - angleDegrees;
  return offset < -180 ? offset + 360 : offset;
}

/** Whether the offset is within ±45°. The arctangent is slow, so it is taken only near the edge of the view. */
export function isInView(dx: number, dy: number, angleDegrees: number): boolean {
  const angle = (angleDegrees * ANGLES_PER_DEGREE) | 0;
  const ahead = dx * cos(angle) + dy * sin(angle);
  const aside = Math.abs(dy * cos(angle) - dx * sin(angle));
  if (Math.abs(ahead - aside) > TABLE_TOLERANCE * (Math.abs(dx) + Math.abs(dy))) return ahead > aside;
  return Math.abs(offsetDegrees(dx, dy, angleDegrees)) <= VIEW_DEGREES;
}

export function sees(player: DoomObservation, enemy: DoomMonster): boolean {
  return isInView(enemy.x - player.x, enemy.y - player.y, player.angleDegrees);
}

export function offsetOf(player: DoomObservation, enemy: DoomMonster): number {
  return offsetDegrees(enemy.x - player.x, enemy.y - player.y, player.angleDegrees);
}

export function distanceOf(player: DoomObservation, enemy: DoomMonster): number {
  return Math.sqrt(squaredDistance(player, enemy));
}

export type Side = "left" | "ahead" | "right";

/** An enemy is ahead inside its cone: atan(16 / distance), clipped to these bounds. */
export function sideOf(offset: number, distance: number, leastConeDegrees = 1, mostConeDegrees = 6): Side {
  const size = Math.abs(offset);
  const isAhead =
    size <= leastConeDegrees ||
    (size <= mostConeDegrees && size <= Math.atan(16 / distance) * DEGREES_PER_RADIAN);
  return isAhead ? "ahead" : offset > 0 ? "left" : "right";
}
