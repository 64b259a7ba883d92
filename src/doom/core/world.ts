import { inspect } from "node:util";
import type { Counts } from "../../engine/metric.js";
import { InputError } from "../../io/input-error.js";
import { toDegrees } from "./angles.js";
import { Arsenal } from "./arsenal.js";
import type { Actor, Body } from "./body.js";
import { ALL_BUTTONS } from "./buttons.js";
import { toUnits } from "./fixed.js";
import type { Level } from "./level.js";
import type { Monster } from "./monster.js";
import type { DoomMonster, DoomObservation } from "./observation.js";
import { Player } from "./player.js";
import { Ray } from "./ray.js";
import type { DoomEpisode } from "./scene.js";
import { engineSeed, Stream, streamKey } from "./stream.js";
import type { Surroundings } from "./surroundings.js";

const NEW_CHASE_DIR = streamKey("NewChaseDir");
const TRY_WALK = streamKey("TryWalk");
const ACTOR_TAKE_DAMAGE = streamKey("ActorTakeDamage");

export interface Setup {
  readonly level: Level;
  readonly bullets: number;
  /** What the skill level multiplies damage to the player by. */
  readonly damageFactor: number;
  readonly lastTic: number;
}

/** One episode: what every scene has, and the order of a tic. A scene extends it with its monsters and scripts. */
export abstract class World implements DoomEpisode, Surroundings {
  tick = 0;
  done = false;
  shots = 0;
  hits = 0;
  kills = 0;
  hitsTaken = 0;
  damageTaken = 0;
  hasArmour = false;

  readonly level: Level;
  readonly damageFactor: number;
  readonly ray: Ray;
  readonly player: Player = new Player(this);
  readonly arsenal: Arsenal;
  /** Oldest first, corpses included. */
  readonly monsters: Monster[] = [];
  /** The player and the monsters. */
  readonly actors: Actor[] = [this.player];
  readonly headings: Stream;
  readonly stepCounts: Stream;
  readonly pain: Stream;

  private readonly lastTic: number;
  private readonly engineSeed: number;
  private moves = 0;
  private readonly monsterEntries: DoomMonster[] = [];
  private readonly observation: DoomObservation = {
    tic: 0,
    x: 0,
    y: 0,
    angleDegrees: 0,
    health: 0,
    ammo: 0,
    ready: false,
    monsters: [],
  };

  constructor({ level, bullets, damageFactor, lastTic }: Setup, seed: number) {
    this.level = level;
    this.damageFactor = damageFactor;
    this.lastTic = lastTic;
    this.engineSeed = engineSeed(seed);
    this.ray = new Ray(level);
    this.arsenal = new Arsenal(this, bullets);
    this.headings = this.stream(NEW_CHASE_DIR);
    this.stepCounts = this.stream(TRY_WALK);
    this.pain = this.stream(ACTOR_TAKE_DAMAGE);
  }

  abstract get totalReward(): number;

  get dead(): boolean {
    return !this.player.isAlive;
  }

  get angle(): number {
    return this.player.angle >>> 0;
  }

  step(buttons: number): void {
    if (typeof buttons !== "number" || (buttons & ALL_BUTTONS) !== buttons) throw notAnAction(buttons);
    if (this.done) return;
    this.tick++;
    this.runTic(buttons);
    if (this.dead || this.tick === this.lastTic) this.done = true;
  }

  observe(): DoomObservation {
    const { observation, player, monsters, monsterEntries } = this;
    observation.tic = this.tick;
    observation.x = toUnits(player.x);
    observation.y = toUnits(player.y);
    observation.angleDegrees = toDegrees(player.angle);
    observation.health = player.health;
    observation.ammo = this.arsenal.rounds.bullets;
    observation.ready = this.arsenal.isReady && player.isAlive;
    let living = 0;
    for (let index = 0; index < monsters.length; index++) {
      const monster = monsters[index];
      if (!monster.isAlive) continue;
      const entry = monsterEntries[living];
      entry.name = monster.species.name;
      entry.x = toUnits(monster.x);
      entry.y = toUnits(monster.y);
      observation.monsters[living++] = entry;
    }
    while (observation.monsters.length > living) observation.monsters.pop();
    return observation;
  }

  counts(): Counts {
    const { shots, hits, kills, hitsTaken, damageTaken } = this;
    return { shots, hits, kills, hitsTaken, damageTaken };
  }

  /** Starts a stream. All who draw on one key must share one. */
  stream(key: number): Stream {
    return new Stream(key, this.engineSeed);
  }

  /** The monster becomes the youngest. */
  add(monster: Monster): void {
    this.monsters.push(monster);
    this.actors.push(monster);
    this.place(monster, monster.x, monster.y);
    if (this.monsterEntries.length < this.monsters.length) this.monsterEntries.push({ name: "", x: 0, y: 0 });
  }

  remove(monster: Monster): void {
    this.monsters.splice(this.monsters.indexOf(monster), 1);
    this.actors.splice(this.actors.indexOf(monster), 1);
  }

  place(body: Body, x: number, y: number): void {
    body.x = x;
    body.y = y;
    body.moveNumber = ++this.moves;
  }

  /** Any move but the player's: the body arrives, or stays where it was. */
  tryMove(body: Body, x: number, y: number): boolean {
    if (this.isOccupied(body, x, y) || this.level.blocks(x, y, body.radius)) return false;
    this.place(body, x, y);
    return true;
  }

  /** Moves a body by its velocity. Only the player slides: any other stops dead. */
  drift(body: Body): void {
    if (!this.tryMove(body, body.x + body.vx, body.y + body.vy)) body.stop();
  }

  /** Called as a round is spent, before it takes effect. */
  countShot(): void {
    this.shots++;
  }

  /** Called with each destination of the player's that no monster blocks. */
  touchItems(_x: number, _y: number): void {}

  abstract hasSight(looker: Body, other: Body): boolean;

  /** Whether another body keeps this one, which is not the player, from a destination. */
  protected abstract isOccupied(body: Body, x: number, y: number): boolean;

  protected runTic(buttons: number): void {
    const { monsters } = this;
    this.player.takeTurn(buttons);
    for (let index = 0; index < monsters.length; index++) monsters[index].takeTurn();
  }
}

function notAnAction(value: unknown): InputError {
  return new InputError(
    `A Doom action is a sum of buttons, from 0 to ${ALL_BUTTONS}, but the policy chose ${inspect(value)}.`,
  );
}
