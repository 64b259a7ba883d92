import type { Counts } from "../../engine/metric.js";
import { cos, sin } from "../core/angles.js";
import type { Body } from "../core/body.js";
import { streamKey } from "../core/stream.js";
import { type Setup, World } from "../core/world.js";
import { ARENA } from "./level.js";
import { DEMON, MARINE, MeleeMonster, type MeleeSpecies } from "./monsters.js";
import { ReactionTimer } from "./reaction.js";

const SETUP: Setup = { level: ARENA, bullets: 26, damageFactor: 1, lastTic: 2110 };
const FIRST_STATE_TIC = 10;
const FIRST_MONSTERS = [MARINE, DEMON, MARINE, DEMON, MARINE];
const REPLACEMENT_TICS = 90;

/** Monsters appear on a circle, at a place from 0 to 65536. */
const CIRCLE_UNITS = 735;
const PLACES = 65537;
const FIRST_PLACES_APART = 13107;

const ACS = streamKey("ACS");
const SARG_ATTACK = streamKey("SargAttack");
const S_MARINE_SAW = streamKey("SMarineSaw");

interface Replacement {
  readonly corpse: MeleeMonster;
  readonly diedAt: number;
  place: number;
}

/** An episode of `defend-the-center`. */
export class Arena extends World {
  readonly bites = this.stream(SARG_ATTACK);
  readonly swings = this.stream(S_MARINE_SAW);
  private readonly script = this.stream(ACS);
  /** In the order of the deaths. */
  private readonly replacements: Replacement[] = [];
  private readonly reaction = new ReactionTimer(this);

  constructor(seed: number) {
    super(SETUP, seed);
    this.step(0);
    for (const [index, species] of FIRST_MONSTERS.entries())
      this.trySpawn(species, index * FIRST_PLACES_APART);
    while (this.tick < FIRST_STATE_TIC) this.step(0);
    this.reaction.restart();
  }

  get totalReward(): number {
    return this.kills - (this.dead ? 1 : 0);
  }

  override counts(): Counts {
    return { ...super.counts(), reactions: this.reaction.reactions, reactionTicks: this.reaction.totalTicks };
  }

  override countShot(): void {
    super.countShot();
    this.reaction.noteShot();
  }

  hasSight(): boolean {
    return true;
  }

  replaceLater(corpse: MeleeMonster): void {
    this.replacements.push({ corpse, diedAt: this.tick, place: 0 });
  }

  /** Corpses block too, for the rest of the tic that they last. */
  protected isOccupied(body: Body, x: number, y: number): boolean {
    const { monsters, player } = this;
    for (let index = 0; index < monsters.length; index++) {
      if (monsters[index] !== body && monsters[index].overlaps(x, y, body.radius)) return true;
    }
    return player.isAlive && player.overlaps(x, y, body.radius);
  }

  protected override runTic(buttons: number): void {
    super.runTic(buttons);
    this.replaceTheDead();
    // Without a bullet there is no shot left to time.
    if (this.arsenal.rounds.bullets > 0) this.reaction.watch();
  }

  /** Going by the latest death first, this tic's corpses are gone before any replacement is tried. */
  private replaceTheDead(): void {
    const { replacements } = this;
    for (let index = replacements.length - 1; index >= 0; index--) {
      const replacement = replacements[index];
      const waited = this.tick - replacement.diedAt;
      if (waited === 0) this.remove(replacement.corpse);
      if (waited < REPLACEMENT_TICS) continue;
      if (waited === REPLACEMENT_TICS) replacement.place = (this.script.word() % PLACES) | 0;
      if (this.trySpawn(replacement.corpse.species, replacement.place)) replacements.splice(index, 1);
    }
  }

  /** A new monster takes its first turn at once, which does no more than start its countdown. */
  private trySpawn(species: MeleeSpecies, place: number): boolean {
    const monster = new MeleeMonster(
      this,
      species,
      CIRCLE_UNITS * cos(place << 16),
      CIRCLE_UNITS * sin(place << 16),
    );
    if (this.isOccupied(monster, monster.x, monster.y)) return false;
    monster.angle = (place + 128) << 24;
    this.script.word();
    this.add(monster);
    monster.takeTurn();
    return true;
  }
}
