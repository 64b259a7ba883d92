import { cos, sin } from "../core/angles.js";
import { toUnits } from "../core/fixed.js";

const VIEW_DEGREES = 45;
const DEGREES_PER_RADIAN = 180 / Math.PI;
const ANGLES_PER_DEGREE = 0x1_0000_0000 / 360;

/** Several times what the engine's sine table can be wrong by. */
const TABLE_TOLERANCE = 0.01;

interface Point {
  readonly x: number;
  readonly y: number;
}

export type Side = "left" | "ahead" | "right";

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
    const dx = point.x - this.x;
    const dy = point.y - this.y;
    const ahead = dx * this.forwardX + dy * this.forwardY;
    const aside = Math.abs(dy * this.forwardX - dx * this.forwardY);
    if (Math.abs(ahead - aside) > TABLE_TOLERANCE * aside) return ahead > aside;
    return Math.abs(this.offsetDegrees(point)) <= VIEW_DEGREES;
  }
}

/** An enemy is ahead inside its cone: atan(16 / distance), clipped to these bounds. */
export function sideOf(offset: number, distance: number, leastConeDegrees = 1, mostConeDegrees = 6): Side {
  const size = Math.abs(offset);
  const isAhead =
    size <= leastConeDegrees ||
    (size <= mostConeDegrees && size <= Math.atan(16 / distance) * DEGREES_PER_RADIAN);
  return isAhead ? "ahead" : offset > 0 ? "left" : "right";
}
