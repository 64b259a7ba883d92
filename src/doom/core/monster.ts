import { EIGHTH_TURN, QUARTER_TURN } from "./angles.js";
import { Actor, type Body } from "./body.js";
import { UNIT } from "./fixed.js";
import type { Surroundings } from "./surroundings.js";

export interface Species {
  /** As ViZDoom's API gives it. */
  readonly name: string;
  readonly radius: number;
  readonly mass: number;
  /** Tics from one chase step to the next. */
  readonly strideTics: number;
}

// Headings run anticlockwise from east, an eighth of a turn apart.
const EAST = 0;
const NORTH = 2;
const WEST = 4;
const SOUTH = 6;
const NO_HEADING = 8;
const DIAGONAL = 46341;
const HEADING_X = [UNIT, DIAGONAL, 0, -DIAGONAL, -UNIT, -DIAGONAL, 0, DIAGONAL];
const HEADING_Y = [0, DIAGONAL, UNIT, DIAGONAL, 0, -DIAGONAL, -UNIT, -DIAGONAL];

/** A target that is no further than this along an axis does not draw the monster along it. */
const CLOSE_ENOUGH = 10 * UNIT;
const SENSING_RANGE = 64 * UNIT;

/** What all monsters share: a countdown to the next event, waking, and walking. */
export abstract class Monster extends Actor {
  hasHeard = false;
  protected countdown = 0;
  protected stepCount = 0;
  private heading = EAST;

  constructor(
    protected readonly world: Surroundings,
    readonly species: Species,
    x: number,
    y: number,
    health: number,
    /** Whole units for each step. */
    private readonly speed: number,
  ) {
    super(x, y, species.radius, species.mass, health);
  }

  takeTurn(): void {
    if (this.isMoving) {
      this.world.drift(this);
      this.applyFriction(false);
    }
    if (--this.countdown === 0) this.act();
  }

  takeDamage(attacker: Actor, damage: number): void {
    this.knockBack(attacker, damage);
    this.health -= damage;
    if (this.isAlive) return;
    this.world.kills++;
    this.die();
  }

  /** Performs the event that is due, and sets the next countdown. */
  protected abstract act(): void;

  protected abstract die(): void;

  /** Whether a look wakes it. */
  protected noticesPlayer(): boolean {
    const { player } = this.world;
    if (!player.isAlive) return false;
    if (this.hasHeard) return true;
    const offset = (this.bearingTo(player) - this.angle) | 0;
    const isBehind = offset > QUARTER_TURN || offset < -QUARTER_TURN - 1;
    return (!isBehind || this.roughDistanceTo(player) <= SENSING_RANGE) && this.world.hasSight(this, player);
  }

  protected face(target: Body): void {
    this.angle = this.bearingTo(target);
  }

  protected turnTowardHeading(): void {
    if (this.heading === NO_HEADING) return;
    const angle = this.angle & -EIGHTH_TURN;
    const excess = (angle - (this.heading << 29)) | 0;
    this.angle = excess === 0 ? angle : (angle + (excess > 0 ? -EIGHTH_TURN : EIGHTH_TURN)) | 0;
  }

  /** Keeps its heading while it has steps left and the way is free. */
  protected walkToward(target: Body): void {
    if (--this.stepCount >= 0 && this.tryWalk(this.heading)) return;
    this.heading = this.walkAnyWay(target.x - this.x, target.y - this.y);
    if (this.heading !== NO_HEADING) this.stepCount = this.world.stepCounts.byte() & 15;
  }

  /** Walks in the most promising heading that is free, and returns it. Turning back comes last. */
  private walkAnyWay(dx: number, dy: number): number {
    const { headings } = this.world;
    const reverse = this.heading === NO_HEADING ? NO_HEADING : this.heading ^ 4;
    const horizontal = dx > CLOSE_ENOUGH ? EAST : dx < -CLOSE_ENOUGH ? WEST : NO_HEADING;
    const vertical = dy > CLOSE_ENOUGH ? NORTH : dy < -CLOSE_ENOUGH ? SOUTH : NO_HEADING;

    if (horizontal !== NO_HEADING && vertical !== NO_HEADING) {
      const diagonal = horizontal === EAST && vertical === SOUTH ? SOUTH + 1 : (horizontal + vertical) >> 1;
      if (diagonal !== reverse && this.tryWalk(diagonal)) return diagonal;
    }

    const isVerticalFirst = headings.byte() > 200 || Math.abs(dy) > Math.abs(dx);
    const first = isVerticalFirst ? vertical : horizontal;
    const second = isVerticalFirst ? horizontal : vertical;
    if (first !== reverse && this.tryWalk(first)) return first;
    if (second !== reverse && this.tryWalk(second)) return second;
    if (this.tryWalk(this.heading)) return this.heading;

    const isRising = headings.byte() % 2 === 1;
    for (let index = 0; index < 8; index++) {
      const heading = isRising ? index : 7 - index;
      if (heading !== reverse && this.tryWalk(heading)) return heading;
    }
    return this.tryWalk(reverse) ? reverse : NO_HEADING;
  }

  private tryWalk(heading: number): boolean {
    if (heading === NO_HEADING) return false;
    const { x, y, speed } = this;
    return (
      speed === 0 || this.world.tryMove(this, x + speed * HEADING_X[heading], y + speed * HEADING_Y[heading])
    );
  }
}
