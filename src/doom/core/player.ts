import { QUARTER_TURN } from "./angles.js";
import { Actor } from "./body.js";
import {
  ATTACK,
  MOVE_BACKWARD,
  MOVE_FORWARD,
  MOVE_LEFT,
  MOVE_RIGHT,
  TURN_LEFT,
  TURN_RIGHT,
} from "./buttons.js";
import { UNIT } from "./fixed.js";
import { movePlayer } from "./player-move.js";
import type { Surroundings } from "./surroundings.js";

export const PLAYER_RADIUS = 16 * UNIT;

const FROZEN_TICS = 8;
const SLOW_TURN_TICS = 5;
const SLOW_TURN = 320 << 16;
const FAST_TURN = 640 << 16;
const STRAFE_PUSH = 49152;
const WALK_PUSH = 51200;

/** +1 or −1 when one of two opposed buttons is down, and 0 for both or neither. */
function axis(buttons: number, positive: number, negative: number): number {
  return (buttons & positive ? 1 : 0) - (buttons & negative ? 1 : 0);
}

export class Player extends Actor {
  private turningTics = 0;

  constructor(private readonly world: Surroundings) {
    super(0, 0, PLAYER_RADIUS, 100, 100);
  }

  takeTurn(buttons: number): void {
    const { world } = this;
    const strafe = axis(buttons, MOVE_RIGHT, MOVE_LEFT);
    const walk = axis(buttons, MOVE_FORWARD, MOVE_BACKWARD);
    this.turningTics = buttons & (TURN_LEFT | TURN_RIGHT) ? this.turningTics + 1 : 0;
    if (world.tick > FROZEN_TICS) {
      const turn = this.turningTics > SLOW_TURN_TICS ? FAST_TURN : SLOW_TURN;
      this.angle = (this.angle + axis(buttons, TURN_LEFT, TURN_RIGHT) * turn) | 0;
      if (strafe !== 0) this.push((this.angle - QUARTER_TURN) | 0, strafe * STRAFE_PUSH);
      if (walk !== 0) this.push(this.angle, walk * WALK_PUSH);
    }
    world.arsenal.advance((buttons & ATTACK) !== 0);
    if (!this.isMoving) return;
    movePlayer(world);
    this.applyFriction(strafe !== 0 || walk !== 0);
  }

  takeDamage(attacker: Actor, rolled: number): void {
    const { world } = this;
    const damage = rolled * world.damageFactor;
    const suffered = world.hasArmour ? damage - ((damage / 3) | 0) : damage;
    this.knockBack(attacker, damage);
    this.health -= suffered;
    world.hitsTaken++;
    world.damageTaken += suffered;
    // The player's pain changes nothing, but its draw shifts every monster's.
    if (this.isAlive) world.pain.byte();
  }
}
