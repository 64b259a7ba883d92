import type { Counts } from "../../engine/metric.js";
import { EIGHTH_TURN } from "../core/angles.js";
import { Body } from "../core/body.js";
import { UNIT } from "../core/fixed.js";
import { Line } from "../core/line.js";
import { type Stream, streamKey } from "../core/stream.js";
import { type Setup, World } from "../core/world.js";
import { Drop, ITEM_RADIUS, tryTake } from "./drops.js";
import { Gunner, LOOK_TICS } from "./gunner.js";
import { CORRIDOR } from "./level.js";
import { CHAINGUN_GUY, type GunnerSpecies, SHOTGUN_GUY, ZOMBIEMAN } from "./species.js";

const SETUP: Setup = { level: CORRIDOR, bullets: 52, damageFactor: 2, lastTic: 2101 };
const OPAQUE_WALLS = CORRIDOR.walls.filter((wall) => !wall.isRail).map((wall) => wall.line);
const ARMOUR = new Body(1312 * UNIT, 0, ITEM_RADIUS);
const ARMOUR_REWARD = 1000;
const DEATH_PENALTY = 100;

/** In units, oldest first. */
const POSTS: readonly (readonly [GunnerSpecies, x: number, y: number])[] = [
  [SHOTGUN_GUY, 160, 64],
  [ZOMBIEMAN, 160, -64],
  [ZOMBIEMAN, 608, 64],
  [CHAINGUN_GUY, 608, -64],
  [SHOTGUN_GUY, 1024, -64],
  [CHAINGUN_GUY, 1024, 64],
];

const SPAWN_MAP_THING = streamKey("SpawnMapThing");
const CHECK_MISSILE_RANGE = streamKey("CheckMissileRange");
const C_POS_REFIRE = streamKey("CPosRefire");
const ACTOR_DIE = streamKey("ActorDie");
const DROP_ITEM = streamKey("DropItem");
const NIGHTMARE_RESPAWN = streamKey("NightmareRespawn");

/** An episode of `deadly-corridor`. */
export class Corridor extends World {
  readonly triggers = this.stream(CHECK_MISSILE_RANGE);
  readonly reviews = this.stream(C_POS_REFIRE);
  readonly deaths = this.stream(ACTOR_DIE);
  private readonly tosses = this.stream(DROP_ITEM);
  private readonly returns = this.stream(NIGHTMARE_RESPAWN);
  /** Oldest first. */
  private readonly drops: Drop[] = [];
  /** Corpses that were replaced in this tic. They leave the turn order once it has been gone through. */
  private readonly replaced: Gunner[] = [];
  private readonly sightLine = new Line();

  constructor(seed: number) {
    super(SETUP, seed);
    const firstLooks = this.stream(SPAWN_MAP_THING);
    firstLooks.byte(); // the engine discards one draw
    const streams = new Map<GunnerSpecies, Stream>();
    for (const [species, x, y] of POSTS) {
      const bullets = streams.get(species) ?? this.stream(species.bulletKey);
      streams.set(species, bullets);
      const post = { species, x: x * UNIT, y: y * UNIT, angle: (y > 0 ? -3 : 3) * EIGHTH_TURN, bullets };
      this.add(
        new Gunner(this, post, {
          health: 1,
          speed: 0,
          delay: 0,
          firstLookTics: 1 + (firstLooks.byte() % 10),
        }),
      );
    }
    this.step(0);
  }

  get totalReward(): number {
    return this.player.x / UNIT + (this.hasArmour ? ARMOUR_REWARD : 0) - (this.dead ? DEATH_PENALTY : 0);
  }

  override counts(): Counts {
    return { ...super.counts(), reward: this.totalReward };
  }

  override touchItems(x: number, y: number): void {
    const { drops, arsenal } = this;
    const { radius } = this.player;
    for (let index = 0; index < drops.length; index++) {
      if (drops[index].overlaps(x, y, radius) && tryTake(arsenal, drops[index].loot))
        drops.splice(index--, 1);
    }
    if (ARMOUR.overlaps(x, y, radius)) this.hasArmour = true;
  }

  hasSight(looker: Body, other: Body): boolean {
    const x = looker.x + this.level.nudgeX(looker.x);
    const sight = this.sightLine.set(x, looker.y, other.x - x, other.y - looker.y);
    for (const wall of OPAQUE_WALLS) if (wall.separates(sight) && sight.separates(wall)) return false;
    return true;
  }

  dropLoot(corpse: Gunner): void {
    this.drops.push(new Drop(corpse.post.species.loot, corpse, this.tosses));
  }

  /** Every 32 tics, a corpse that has rested long enough has a small chance to come back at full strength. */
  offerReturn(corpse: Gunner): void {
    if (this.tick % 32 !== 1 || this.returns.byte() > 4) return;
    const { post } = corpse;
    this.replaced.push(corpse);
    this.add(
      new Gunner(this, post, {
        health: post.species.fullHealth,
        speed: 8,
        delay: 18,
        firstLookTics: LOOK_TICS,
      }),
    );
  }

  /** The rails keep bodies apart. */
  protected isOccupied(): boolean {
    return false;
  }

  protected override runTic(buttons: number): void {
    // The action after the armour only lets the clock run.
    if (this.hasArmour) {
      this.done = true;
      return;
    }
    super.runTic(buttons);
    for (let corpse = this.replaced.pop(); corpse; corpse = this.replaced.pop()) this.remove(corpse);
    for (const drop of this.drops) drop.takeTurn(this);
  }
}
