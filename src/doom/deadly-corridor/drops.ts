import { type Ammunition, type Arsenal, PISTOL, type Weapon } from "../core/arsenal.js";
import { Body } from "../core/body.js";
import { UNIT } from "../core/fixed.js";
import type { Stream } from "../core/stream.js";
import type { World } from "../core/world.js";

export const ITEM_RADIUS = 20 * UNIT;

const SHOTGUN: Weapon = {
  rank: 1,
  ammunition: "shells",
  firesAt: [3],
  pellets: 7,
  followUpAt: 37,
  readyAt: 44,
};
const CHAINGUN: Weapon = {
  rank: 2,
  ammunition: "bullets",
  firesAt: [0, 4],
  pellets: 1,
  followUpAt: 8,
  readyAt: 8,
};

const MAX_ROUNDS: Record<Ammunition, number> = { bullets: 200, shells: 50 };

/** Rounds for a weapon, and the weapon itself if the player lacks it. */
export interface Loot {
  readonly weapon: Weapon;
  readonly rounds: number;
}

export const CLIP_LOOT: Loot = { weapon: PISTOL, rounds: 10 };
export const SHOTGUN_LOOT: Loot = { weapon: SHOTGUN, rounds: 8 };
export const CHAINGUN_LOOT: Loot = { weapon: CHAINGUN, rounds: 20 };

/** Gives the loot to the player. False if it brings nothing. */
export function tryTake(arsenal: Arsenal, { weapon, rounds }: Loot): boolean {
  const { ammunition } = weapon;
  const carried = arsenal.rounds[ammunition];
  if (!arsenal.owned.includes(weapon)) {
    arsenal.owned.push(weapon);
    arsenal.wanted = weapon;
  } else if (carried === MAX_ROUNDS[ammunition]) {
    return false;
  } else if (weapon === SHOTGUN && carried === 0 && arsenal.inHand === PISTOL) {
    arsenal.wanted ??= weapon;
  }
  arsenal.rounds[ammunition] = Math.min(MAX_ROUNDS[ammunition], carried + rounds);
  return true;
}

/** Loot that a corpse has tossed into the air. */
export class Drop extends Body {
  private height = 7 * UNIT;
  private upwardSpeed: number;

  constructor(
    readonly loot: Loot,
    corpse: Body,
    toss: Stream,
  ) {
    super(corpse.x, corpse.y, ITEM_RADIUS);
    toss.byte(); // the engine discards one draw
    this.vx = toss.spread() << 8;
    this.vy = toss.spread() << 8;
    this.upwardSpeed = 5 * UNIT + (toss.byte() << 10);
  }

  takeTurn(world: World): void {
    if (this.isMoving) world.drift(this);
    if (this.height === 0) {
      this.applyFriction(false);
    } else {
      this.height = Math.max(0, this.height + this.upwardSpeed);
      this.upwardSpeed -= UNIT;
    }
  }
}
