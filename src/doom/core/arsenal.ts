import { UNIT } from "./fixed.js";
import { aim, shoot } from "./shooting.js";
import { type Stream, streamKey } from "./stream.js";
import type { Surroundings } from "./surroundings.js";

export type Ammunition = "bullets" | "shells";

/** Times are in tics from the start of a cycle. */
export interface Weapon {
  /** When a weapon runs empty, the loaded one of the highest rank takes its place. */
  readonly rank: number;
  readonly ammunition: Ammunition;
  readonly firesAt: readonly number[];
  readonly pellets: number;
  readonly followUpAt: number;
  readonly readyAt: number;
}

export const PISTOL: Weapon = {
  rank: 0,
  ammunition: "bullets",
  firesAt: [4],
  pellets: 1,
  followUpAt: 14,
  readyAt: 19,
};

const GUN_SHOT = streamKey("GunShot");
const FIRST_READY_TIC = 17;
const LOWERED_DEPTH = 16;
const AIM_RANGE = 1024 * UNIT;
const AIM_SIDESTEP = 1 << 26;
const SHOT_RANGE = 8192 * UNIT;

/** The player's weapons, and the state of the one in hand. */
export class Arsenal {
  readonly rounds: Record<Ammunition, number>;
  readonly owned = [PISTOL];
  inHand = PISTOL;
  wanted: Weapon | undefined;
  private state: "rising" | "ready" | "cycling" | "lowering" = "rising";
  private depth = FIRST_READY_TIC;
  private cycleTic = 0;
  /** Held fire is less accurate. */
  private isFollowUp = false;
  private readonly gunShot: Stream;

  constructor(
    private readonly world: Surroundings,
    bullets: number,
  ) {
    this.rounds = { bullets, shells: 0 };
    this.gunShot = world.stream(GUN_SHOT);
  }

  get isReady(): boolean {
    return this.state === "ready";
  }

  advance(isAttacking: boolean): void {
    if (this.state === "cycling") this.continueCycle(isAttacking);
    else if (this.state === "lowering" || (this.state === "rising" && this.wanted)) this.lower();
    else if (this.state === "rising" && --this.depth === 0) this.state = "ready";

    if (this.state !== "ready") return;
    if (this.wanted) this.lower();
    else if (isAttacking && this.checkAmmunition()) this.startCycle();
  }

  private lower(): void {
    this.state = "lowering";
    if (++this.depth < LOWERED_DEPTH) return;
    this.inHand = this.wanted ?? this.inHand;
    this.wanted = undefined;
    this.state = "rising";
    this.depth = LOWERED_DEPTH - 1;
    this.isFollowUp = false;
  }

  /** Whether the weapon in hand has a round. If not, the best one that has takes its place. */
  private checkAmmunition(): boolean {
    if (this.rounds[this.inHand.ammunition] > 0) return true;
    let best: Weapon | undefined;
    for (const weapon of this.owned) {
      if (this.rounds[weapon.ammunition] > 0 && (!best || weapon.rank > best.rank)) best = weapon;
    }
    if (best) {
      this.wanted = best;
      this.lower();
    }
    return false;
  }

  private startCycle(): void {
    this.state = "cycling";
    this.cycleTic = 0;
    for (const monster of this.world.monsters) monster.hasHeard = true;
    this.fireIfDue();
  }

  private continueCycle(isAttacking: boolean): void {
    this.cycleTic++;
    this.fireIfDue();
    if (this.cycleTic === this.inHand.followUpAt) {
      this.isFollowUp = isAttacking && !this.wanted;
      if (this.checkAmmunition() && this.isFollowUp) this.startCycle();
    }
    if (this.state === "cycling" && this.cycleTic === this.inHand.readyAt) this.state = "ready";
  }

  private fireIfDue(): void {
    if (this.inHand.firesAt.includes(this.cycleTic) && this.rounds[this.inHand.ammunition] > 0) this.fire();
  }

  private fire(): void {
    const { world, gunShot } = this;
    const { player } = world;
    const { ammunition, pellets } = this.inHand;
    this.rounds[ammunition]--;
    world.countShot();
    const pitch =
      aim(world, player, player.angle, AIM_RANGE) ??
      aim(world, player, (player.angle + AIM_SIDESTEP) | 0, AIM_RANGE) ??
      aim(world, player, (player.angle - AIM_SIDESTEP) | 0, AIM_RANGE) ??
      0;
    for (let pellet = 0; pellet < pellets; pellet++) {
      const damage = 5 * (1 + (gunShot.byte() % 3));
      const stray = pellets > 1 || this.isFollowUp ? gunShot.spread() << 18 : 0;
      if (shoot(world, player, (player.angle + stray) | 0, pitch, SHOT_RANGE, damage)) world.hits++;
    }
  }
}
