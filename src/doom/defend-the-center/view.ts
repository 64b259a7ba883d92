import { cos, sin } from "../core/angles.js";
import { toUnits } from "../core/fixed.js";

const VIEW_DEGREES = 45;
const DEGREES_PER_RADIAN = 180 / Math.PI;
const ANGLES_PER_DEGREE = 0x1_0000_0000 / 360;
const CONE_UNITS = 16;

/** Several times the angle that the engine's sine table can be wrong by. */
const TABLE_RADIANS = 0.003;

interface Point {
  readonly x: number;
  readonly y: number;
}

export type Side = "left" | "ahead" | "right";

/** An enemy is ahead inside this cone: atan(16 / distance) to each side, clipped to the bounds. */
export class Cone {
  readonly leastSlope: number;
  readonly mostSlope: number;

  constructor(
    readonly leastDegrees: number,
    readonly mostDegrees: number,
  ) {
    this.leastSlope = Math.tan(leastDegrees / DEGREES_PER_RADIAN);
    this.mostSlope = Math.tan(mostDegrees / DEGREES_PER_RADIAN);
  }
}

export const NARROWING_CONE = new Cone(1, 6);

/**
 * Positive for a point in view and negative for one out of it, by where it lies from the player and where that faces.
 * It is 0 so near the edge that only the arctangent can tell.
 */
export function clearanceInView(dx: number, dy: number, forwardX: number, forwardY: number): number {
  const aside = Math.abs(dy * forwardX - dx * forwardY);
  const clearance = dx * forwardX + dy * forwardY - aside;
  return Math.abs(clearance) > 2 * TABLE_RADIANS * aside ? clearance : 0;
}

/** Where things lie as the player sees them. It is reused, so `moveTo` comes before any question. */
export class View {
  private x = 0;
  private y = 0;
  private angleDegrees = 0;
  private forwardX = 0;
  private forwardY = 0;

  moveTo({ x, y }: Point, angleDegrees: number): void {
    const angle = (angleDegrees * ANGLES_PER_DEGREE) | 0;
    this.x = x;
    this.y = y;
    this.angleDegrees = angleDegrees;
    this.forwardX = toUnits(cos(angle));
    this.forwardY = toUnits(sin(angle));
  }

  /** The point's bearing minus the player's angle: from −180° to 180°, positive to the left. */
  offsetDegrees({ x, y }: Point): number {
    const offset = Math.atan2(y - this.y, x - this.x) * DEGREES_PER_RADIAN - this.angleDegrees;
    return offset < -180 ? offset + 360 : offset;
  }

  /** Whether the offset is within ±45°. The arctangent is slow, so it is taken only near the edge of the view. */
  contains(point: Point): boolean {
    const clearance = clearanceInView(point.x - this.x, point.y - this.y, this.forwardX, this.forwardY);
    return clearance === 0 ? Math.abs(this.offsetDegrees(point)) <= VIEW_DEGREES : clearance > 0;
  }

  /** What `sideOf` says of a point in view. Here too the arctangents are taken only near the edge. */
  side(point: Point, cone: Cone): Side {
    const dx = point.x - this.x;
    const dy = point.y - this.y;
    const ahead = dx * this.forwardX + dy * this.forwardY;
    const leftward = dy * this.forwardX - dx * this.forwardY;
    if (Math.abs(leftward) > ahead * (cone.mostSlope + TABLE_RADIANS)) return leftward > 0 ? "left" : "right";
    const distance = Math.sqrt(dx * dx + dy * dy);
    const edge = ahead * Math.max(cone.leastSlope, Math.min(cone.mostSlope, CONE_UNITS / distance));
    const beyond = Math.abs(leftward) - edge;
    if (Math.abs(beyond) <= TABLE_RADIANS * ahead) return sideOf(this.offsetDegrees(point), distance, cone);
    return beyond < 0 ? "ahead" : leftward > 0 ? "left" : "right";
  }
}

/** The side of a point, given its offset in degrees. */
export function sideOf(offset: number, distance: number, cone = NARROWING_CONE): Side {
  const size = Math.abs(offset);
  const isAhead =
    size <= cone.leastDegrees ||
    (size <= cone.mostDegrees && size <= Math.atan(CONE_UNITS / distance) * DEGREES_PER_RADIAN);
  return isAhead ? "ahead" : offset > 0 ? "left" : "right";
}
