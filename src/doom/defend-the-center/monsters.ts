import { UNIT } from "../core/fixed.js";
import { Monster, type Species } from "../core/monster.js";
import { aim, shoot } from "../core/shooting.js";
import type { Stream } from "../core/stream.js";
import type { Surroundings } from "../core/surroundings.js";

export interface MeleeSpecies extends Species {
  readonly speed: number;
  readonly lookTics: number;
  readonly attack: "bite" | "saw";
}

export const DEMON: MeleeSpecies = {
  name: "Demon",
  radius: 30 * UNIT,
  mass: 400,
  strideTics: 2,
  speed: 10,
  lookTics: 10,
  attack: "bite",
};

export const MARINE: MeleeSpecies = {
  name: "MarineChainsawVzd",
  radius: 16 * UNIT,
  mass: 100,
  strideTics: 4,
  speed: 8,
  lookTics: 8,
  attack: "saw",
};

const REACH = 60 * UNIT;
const BITE_PHASE_TICS = 8;
const SWING_TICS = 4;
const SAW_RANGE = 64 * UNIT + 1;
/** A saw that bites pulls its bearer round by 4.5°, or to just short of the victim. */
const SAW_PULL = 53687091;
const SAW_SHORTFALL = 51130563;

type Event = "look" | "chase" | "gape" | "bite" | "firstSwing" | "swing" | "none";

/** What the arena has for its monsters. */
interface MeleeWorld extends Surroundings {
  readonly bites: Stream;
  readonly swings: Stream;
  replaceLater(corpse: MeleeMonster): void;
}

/** A demon or a marine. One hit kills it. */
export class MeleeMonster extends Monster {
  declare readonly species: MeleeSpecies;
  declare protected readonly world: MeleeWorld;
  private event: Event = "look";

  constructor(world: MeleeWorld, species: MeleeSpecies, x: number, y: number) {
    super(world, species, x, y, 1, species.speed);
    this.countdown = species.lookTics;
  }

  protected act(): void {
    const { player } = this.world;
    switch (this.event) {
      case "chase":
        this.chase();
        break;
      case "look":
        if (this.noticesPlayer()) this.chase();
        else this.countdown = this.species.lookTics;
        break;
      case "gape":
        this.face(player);
        this.schedule("bite", BITE_PHASE_TICS);
        break;
      case "bite":
        this.bite();
        break;
      case "firstSwing":
        this.swing();
        break;
      case "swing":
        if (player.isAlive && this.reachesPlayer()) this.swing();
        else this.chase();
        break;
    }
  }

  protected die(): void {
    this.event = "none";
    this.world.replaceLater(this);
  }

  private schedule(event: Event, tics: number): void {
    this.event = event;
    this.countdown = tics;
  }

  private reachesPlayer(): boolean {
    return this.roughDistanceTo(this.world.player) < REACH;
  }

  private chase(): void {
    const { player } = this.world;
    this.schedule("chase", this.species.strideTics);
    this.turnTowardHeading();
    if (!player.isAlive) return;
    if (!this.reachesPlayer()) {
      this.walkToward(player);
    } else if (this.species.attack === "saw") {
      this.schedule("firstSwing", SWING_TICS);
    } else {
      this.face(player);
      this.schedule("gape", BITE_PHASE_TICS);
    }
  }

  private bite(): void {
    const { player, bites } = this.world;
    this.schedule("chase", BITE_PHASE_TICS);
    this.face(player);
    if (!this.reachesPlayer()) return;
    const damage = 4 * (1 + (bites.byte() % 10));
    if (player.isAlive) player.takeDamage(this, damage);
  }

  /** The saw is a very short shot, so it can hit another monster. */
  private swing(): void {
    const { world } = this;
    this.schedule("swing", SWING_TICS);
    this.face(world.player);
    if (!this.reachesPlayer()) return;
    const damage = 2 * (1 + (world.swings.byte() % 10));
    const direction = (this.angle + (world.swings.spread() << 18)) | 0;
    const pitch = aim(world, this, direction, SAW_RANGE) ?? 0;
    const victim = shoot(world, this, direction, pitch, SAW_RANGE, damage);
    if (!victim) return;
    const offset = (this.bearingTo(victim) - this.angle) | 0;
    const side = offset >= 0 ? 1 : -1;
    this.angle =
      (this.angle + (Math.abs(offset) > SAW_PULL ? offset - side * SAW_SHORTFALL : side * SAW_PULL)) | 0;
  }
}
