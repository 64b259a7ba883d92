import { inspect } from "node:util";
import type { CommandStatus } from "../../engine/commands.js";
import { InputError } from "../../io/input-error.js";
import { toDegrees } from "../core/angles.js";
import type { Body } from "../core/body.js";
import { ATTACK, MOVE_BACKWARD, MOVE_FORWARD, TURN_LEFT, TURN_RIGHT } from "../core/buttons.js";
import { toUnits } from "../core/fixed.js";
import type { Monster } from "../core/monster.js";
import type { World } from "../core/world.js";
import { sideOf, View } from "../defend-the-center/view.js";

/** An enemy in sight. Its offset is positive to the left. */
export interface Sighting {
  /** Counted from 1 in order of appearance, and never reused. */
  readonly id: number;
  readonly name: string;
  readonly distance: number;
  readonly offsetDegrees: number;
}

const COMMAND = /^(?:advance|retreat|explore|wait|shoot_(\d+))$/;
/** After this many tics of turning, each step is twice as wide. */
const SLOW_TURN_TICS = 5;
const FAST_STEP_DEGREES = 3.52;
const FULL_TURN_TICS = 105;
export const GOAL_UNITS = 24;
const RETREAT_UNITS = 256;
/** A walk is blocked after this many tics in a row at under a unit each. It outlasts the frozen start. */
const STALLED_TICS = 10;

/** Turns the command in force into each tic's buttons, and reports how the command stands. */
export class Executor {
  command = "wait";
  status: CommandStatus = "running";
  private readonly view = new View();
  /** Each monster's id is its place here, plus 1. */
  private readonly known: Monster[] = [];
  private target: Monster | undefined;
  private commandTics = 0;
  private turningTics = 0;
  private stalledTics = 0;
  private walkedUnits = 0;

  constructor(
    private readonly world: World,
    private readonly goal: Pick<Body, "x" | "y">,
  ) {
    this.look();
  }

  get hasAmmunition(): boolean {
    const { bullets, shells } = this.world.arsenal.rounds;
    return bullets + shells > 0;
  }

  get goalDistance(): number {
    return this.distanceTo(this.goal);
  }

  /** The living enemies within the view that no wall hides, nearest first. */
  sightings(): Sighting[] {
    const { world, view } = this;
    const sightings: Sighting[] = [];
    for (const monster of world.monsters) {
      if (!monster.isAlive || !view.contains(monster) || !world.hasSight(world.player, monster)) continue;
      sightings.push({
        id: this.known.lastIndexOf(monster) + 1,
        name: monster.species.name,
        distance: this.distanceTo(monster),
        offsetDegrees: view.offsetDegrees(monster),
      });
    }
    return sightings.sort((one, other) => one.distance - other.distance);
  }

  /** Runs one tic of the world under a command. */
  step(command: string): void {
    const { world } = this;
    if (command !== this.command) this.begin(command);
    const { x, y } = world.player;
    const buttons = this.press();
    world.step(buttons);
    this.look();
    const movedUnits = this.distanceTo({ x, y });
    this.commandTics++;
    this.walkedUnits += movedUnits;
    this.turningTics = buttons & (TURN_LEFT | TURN_RIGHT) ? this.turningTics + 1 : 0;
    this.stalledTics = buttons & (MOVE_FORWARD | MOVE_BACKWARD) && movedUnits < 1 ? this.stalledTics + 1 : 0;
    this.status = this.assess();
  }

  private begin(command: string): void {
    const match = typeof command === "string" && COMMAND.exec(command);
    if (!match) {
      throw new InputError(
        `A command is shoot_ID, advance, retreat, explore or wait, but the policy chose ${inspect(command)}.`,
      );
    }
    const target = this.known[Number(match[1]) - 1];
    this.command = command;
    this.target = target?.isAlive ? target : undefined;
    this.commandTics = 0;
    this.stalledTics = 0;
    this.walkedUnits = 0;
  }

  private press(): number {
    const { target, view, world } = this;
    switch (this.command) {
      case "wait":
        return 0;
      case "explore":
        return TURN_LEFT;
      case "retreat":
        return MOVE_BACKWARD;
      case "advance": {
        if (this.goalDistance < GOAL_UNITS) return 0;
        const offset = view.offsetDegrees(this.goal);
        const turn = Math.abs(offset) > FAST_STEP_DEGREES ? this.turn(offset) : 0;
        return turn | (view.contains(this.goal) ? MOVE_FORWARD : 0);
      }
      default: {
        if (!target?.isAlive || !this.hasAmmunition) return 0;
        const offset = view.offsetDegrees(target);
        if (sideOf(offset, this.distanceTo(target)) !== "ahead") return this.turn(offset);
        return world.arsenal.isReady && world.hasSight(world.player, target) ? ATTACK : 0;
      }
    }
  }

  /** Lets go of the key for a tic where a fast step would swing past the mark. */
  private turn(offsetDegrees: number): number {
    if (this.turningTics >= SLOW_TURN_TICS && Math.abs(offsetDegrees) < FAST_STEP_DEGREES) return 0;
    return offsetDegrees > 0 ? TURN_LEFT : TURN_RIGHT;
  }

  private assess(): CommandStatus {
    const { target, world } = this;
    if (this.stalledTics >= STALLED_TICS) return "blocked";
    switch (this.command) {
      case "wait":
        return "running";
      case "explore":
        return this.commandTics >= FULL_TURN_TICS ? "arrived" : "running";
      case "retreat":
        return this.walkedUnits >= RETREAT_UNITS ? "arrived" : "running";
      case "advance":
        return this.goalDistance < GOAL_UNITS ? "arrived" : "running";
      default:
        if (target && !target.isAlive) return "arrived";
        if (!target || !this.hasAmmunition) return "unavailable";
        return world.hasSight(world.player, target) ? "running" : "blocked";
    }
  }

  private distanceTo({ x, y }: Pick<Body, "x" | "y">): number {
    const dx = toUnits(x - this.world.player.x);
    const dy = toUnits(y - this.world.player.y);
    return Math.sqrt(dx * dx + dy * dy);
  }

  /** Follows the player, and numbers the monsters that have appeared. The world lists those last. */
  private look(): void {
    const { player, monsters } = this.world;
    this.view.moveTo(player, toDegrees(player.angle));
    let first = monsters.length;
    while (first > 0 && this.known.lastIndexOf(monsters[first - 1]) < 0) first--;
    for (; first < monsters.length; first++) this.known.push(monsters[first]);
  }
}
