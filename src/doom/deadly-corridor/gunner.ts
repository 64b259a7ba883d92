import type { Actor } from "../core/body.js";
import { UNIT } from "../core/fixed.js";
import { Monster } from "../core/monster.js";
import { aim, shoot } from "../core/shooting.js";
import type { Stream } from "../core/stream.js";
import type { Surroundings } from "../core/surroundings.js";

import type { GunnerSpecies } from "./species.js";

/** Where a gunner starts, and comes back after its death. */
export interface Post {
  readonly species: GunnerSpecies;
  readonly x: number;
  readonly y: number;
  readonly angle: number;
  /** Shared by all posts of the species. */
  readonly bullets: Stream;
}

/** How the first gunners differ from those that come back. */
export interface Vigour {
  readonly health: number;
  readonly speed: number;
  /** Chase steps before it may fire. */
  readonly delay: number;
  readonly firstLookTics: number;
}

export const LOOK_TICS = 10;
const TAKE_AIM_TICS = 10;
const REVIEW_TICS = 4;
const FLINCH_TICS = 6;
const GRUDGE_STEPS = 100;
const RANGE = 2048 * UNIT;
const MIN_REST_TICS = 420;

type Event = "look" | "chase" | "volley" | "secondVolley" | "review" | "drop" | "settle" | "rest";

/** What the corridor has for its gunners. */
interface GunnersWorld extends Surroundings {
  readonly triggers: Stream;
  readonly reviews: Stream;
  readonly deaths: Stream;
  dropLoot(corpse: Gunner): void;
  offerReturn(corpse: Gunner): void;
}

/** A monster that only shoots, at the player or at another that has hurt it. */
export class Gunner extends Monster {
  declare protected readonly world: GunnersWorld;
  private event: Event = "look";
  private target: Actor | undefined;
  private formerTarget: Actor | undefined;
  /** Chase steps for which it keeps its target, whoever else hurts it. */
  private grudge = 0;
  private delay: number;
  private isStung = false;
  private hasJustFired = false;
  private isInFirstPose = true;

  constructor(
    world: GunnersWorld,
    readonly post: Post,
    { health, speed, delay, firstLookTics }: Vigour,
  ) {
    super(world, post.species, post.x, post.y, health, speed);
    this.angle = post.angle;
    this.delay = delay;
    this.countdown = firstLookTics;
  }

  override takeDamage(attacker: Actor, damage: number): void {
    super.takeDamage(attacker, damage);
    if (!this.isAlive) return;
    if (this.world.pain.byte() < this.post.species.flinchLimit) {
      this.isStung = true;
      this.schedule("chase", FLINCH_TICS);
    }
    this.delay = 0;
    if (attacker !== this.target) {
      if (this.grudge > 0) return;
      if (this.formerTarget !== this.world.player) this.formerTarget = this.target;
      this.target = attacker;
    }
    this.grudge = GRUDGE_STEPS;
    if (this.event === "look" && this.isInFirstPose) this.chase();
  }

  protected act(): void {
    const { species } = this.post;
    switch (this.event) {
      case "look":
        this.isInFirstPose = !this.isInFirstPose;
        if (this.look()) this.chase();
        break;
      case "chase":
        this.chase();
        break;
      case "volley":
        this.fireVolley();
        this.schedule(species.afterVolley, species.afterVolleyTics);
        break;
      case "secondVolley":
        this.fireVolley();
        this.schedule("review", REVIEW_TICS);
        break;
      case "review":
        this.review();
        break;
      case "drop":
        this.world.dropLoot(this);
        this.schedule("settle", species.settleTics);
        break;
      case "settle":
        this.schedule("rest", 1);
        break;
      case "rest":
        // The engine counts the rest in the step count, from whatever value it died with.
        if (++this.stepCount >= MIN_REST_TICS) this.world.offerReturn(this);
        this.schedule("rest", 1);
        break;
    }
  }

  protected die(): void {
    this.schedule("drop", 10 - (this.world.deaths.byte() & 3));
  }

  private schedule(event: Event, tics: number): void {
    this.event = event;
    this.countdown = tics;
  }

  /** True if it wakes. */
  private look(): boolean {
    this.grudge = 0;
    this.schedule("look", LOOK_TICS);
    if (!this.noticesPlayer()) return false;
    this.target = this.world.player;
    return true;
  }

  private chase(): void {
    const { target } = this;
    this.schedule("chase", this.species.strideTics);
    this.delay = Math.max(0, this.delay - 1);
    this.grudge = target?.isAlive ? Math.max(0, this.grudge - 1) : 0;
    this.turnTowardHeading();
    if (!target?.isAlive) {
      this.findTarget();
    } else if (this.hasJustFired) {
      this.hasJustFired = false;
    } else if (this.decidesToFire(target)) {
      this.face(target);
      this.hasJustFired = true;
      this.schedule("volley", TAKE_AIM_TICS);
    } else {
      this.walkToward(target);
    }
  }

  private findTarget(): void {
    const { player } = this.world;
    this.target = undefined;
    if (this.seesAlive(player)) {
      this.target = player;
    } else if (this.formerTarget?.isAlive) {
      this.target = this.formerTarget;
      this.formerTarget = undefined;
    } else {
      this.isInFirstPose = true;
      if (this.look()) this.schedule("chase", this.species.strideTics);
    }
  }

  private seesAlive(actor: Actor | undefined): boolean {
    return actor?.isAlive === true && this.world.hasSight(this, actor);
  }

  private decidesToFire(target: Actor): boolean {
    if (!this.world.hasSight(this, target)) return false;
    if (this.isStung) {
      this.isStung = false;
      return true;
    }
    if (this.delay > 0) return false;
    const reluctance = Math.min(200, (this.roughDistanceTo(target) >> 16) - 192);
    return this.world.triggers.byte() >= reluctance;
  }

  private fireVolley(): void {
    const { world } = this;
    const { species, bullets } = this.post;
    if (this.target) this.face(this.target);
    const pitch = aim(world, this, this.angle, RANGE) ?? 0;
    for (let bullet = 0; bullet < species.volleyBullets; bullet++) {
      const direction = (this.angle + (bullets.spread() << 20)) | 0;
      shoot(world, this, direction, pitch, RANGE, 3 * (1 + (bullets.byte() % 5)));
    }
  }

  /** A chaingunner fires on while it sees its target, and now and then when it does not. */
  private review(): void {
    if (this.target) this.face(this.target);
    if (this.world.reviews.byte() < 40 || this.seesAlive(this.target)) this.schedule("volley", 1);
    else this.chase();
  }
}
