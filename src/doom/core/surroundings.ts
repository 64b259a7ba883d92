import type { Actor, Body } from "./body.js";
import type { Level } from "./level.js";
import type { Ray } from "./ray.js";
import type { Stream } from "./stream.js";

/** The world as the player, a weapon or a monster meets it. `World` says what each member is. */
export interface Surroundings {
  readonly tick: number;
  readonly level: Level;
  readonly ray: Ray;
  readonly player: Actor;
  readonly arsenal: { advance(isAttacking: boolean): void };
  readonly monsters: readonly (Actor & { hasHeard: boolean })[];
  readonly actors: readonly Actor[];
  readonly headings: Stream;
  readonly stepCounts: Stream;
  readonly pain: Stream;
  readonly damageFactor: number;
  readonly hasArmour: boolean;
  hits: number;
  kills: number;
  hitsTaken: number;
  damageTaken: number;
  stream(key: number): Stream;
  place(body: Body, x: number, y: number): void;
  tryMove(body: Body, x: number, y: number): boolean;
  drift(body: Body): void;
  countShot(): void;
  touchItems(x: number, y: number): void;
  hasSight(looker: Body, other: Body): boolean;
}
