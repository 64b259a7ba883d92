import { bearing, cos, sin } from "./angles.js";
import { mul, roughLength, UNIT } from "./fixed.js";

const FRICTION = 59392;
const STOP_SPEED = 4096;
const MAX_KNOCK_BACK = 32 * UNIT;

/** An axis-aligned square that extends its radius each way from its centre. */
export class Body {
  vx = 0;
  vy = 0;
  /** Higher for a body that moved or appeared later. It settles which of two bodies a ray meets first. */
  moveNumber = 0;

  constructor(
    public x: number,
    public y: number,
    readonly radius: number,
  ) {}

  get isMoving(): boolean {
    return (this.vx | this.vy) !== 0;
  }

  overlaps(x: number, y: number, radius: number): boolean {
    const reach = this.radius + radius;
    return Math.abs(this.x - x) < reach && Math.abs(this.y - y) < reach;
  }

  bearingTo(other: Body): number {
    return bearing(other.x - this.x, other.y - this.y);
  }

  roughDistanceTo(other: Body): number {
    return roughLength(other.x - this.x, other.y - this.y);
  }

  push(angle: number, speed: number): void {
    this.vx += mul(speed, cos(angle));
    this.vy += mul(speed, sin(angle));
  }

  stop(): void {
    this.vx = 0;
    this.vy = 0;
  }

  /** A slow body stops, unless it is being driven. */
  applyFriction(isDriven: boolean): void {
    if (!isDriven && Math.abs(this.vx) < STOP_SPEED && Math.abs(this.vy) < STOP_SPEED) this.stop();
    this.vx = mul(this.vx, FRICTION);
    this.vy = mul(this.vy, FRICTION);
  }
}

/** The player or a monster. */
export abstract class Actor extends Body {
  angle = 0;

  constructor(
    x: number,
    y: number,
    radius: number,
    private readonly mass: number,
    public health: number,
  ) {
    super(x, y, radius);
  }

  get isAlive(): boolean {
    return this.health > 0;
  }

  abstract takeDamage(attacker: Actor, damage: number): void;

  protected knockBack(attacker: Actor, damage: number): void {
    this.push(attacker.bearingTo(this), Math.min(MAX_KNOCK_BACK, ((damage * 12.5 * UNIT) / this.mass) | 0));
  }
}
