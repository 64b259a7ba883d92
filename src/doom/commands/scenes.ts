import { UNIT } from "../core/fixed.js";
import { Corridor } from "../deadly-corridor/corridor.js";
import { deadlyCorridor } from "../deadly-corridor/scene.js";
import { CHAINGUN_GUY, SHOTGUN_GUY, ZOMBIEMAN } from "../deadly-corridor/species.js";
import { Arena } from "../defend-the-center/arena.js";
import { DEMON, MARINE } from "../defend-the-center/monsters.js";
import { defendTheCenter } from "../defend-the-center/scene.js";
import {
  type CommandObservation,
  createCommandScene,
  type DoomCommandScene,
  shootCommand,
} from "./command-scene.js";
import type { Sighting } from "./executor.js";

const THREAT_UNITS = 300;
const MOST_DANGEROUS_FIRST = [CHAINGUN_GUY, SHOTGUN_GUY, ZOMBIEMAN];

function ticsToReach({ name, distance }: Sighting): number {
  const { speed, strideTics } = name === DEMON.name ? DEMON : MARINE;
  return (distance * strideTics) / speed;
}

function isOffered({ options }: CommandObservation, command: string): boolean {
  return options.some(({ name }) => name === command);
}

/** Shoots the enemy in sight that would reach the player first. Unarmed, it backs away from one that is near. */
function defend(observation: CommandObservation): string {
  const { enemies, ammo, status } = observation;
  if (enemies.length > 0 && ammo > 0) {
    return shootCommand(
      enemies.reduce((first, other) => (ticsToReach(other) < ticsToReach(first) ? other : first)),
    );
  }
  if (status === "blocked" && isOffered(observation, "advance")) return "advance";
  return enemies.length > 0 && enemies[0].distance < THREAT_UNITS ? "retreat" : "explore";
}

/** Shoots the most dangerous enemy in sight, the nearer of two alike, and otherwise goes on. */
function pressOn(observation: CommandObservation): string {
  const [target] = MOST_DANGEROUS_FIRST.flatMap(({ name }) =>
    observation.enemies.filter((enemy) => enemy.name === name),
  );
  return target && isOffered(observation, shootCommand(target)) ? shootCommand(target) : "advance";
}

const { kills, survival, hitsTaken, accuracy } = defendTheCenter.metrics;

/** Each Doom scene again, under its name with `-commands`. */
export const COMMAND_SCENES: Readonly<Record<string, DoomCommandScene>> = {
  "defend-the-center-commands": createCommandScene({
    base: defendTheCenter,
    metrics: { kills, survival, hitsTaken, accuracy },
    instructions:
      "Stay alive in a round room, and kill as many enemies as you can. They come from all sides and hurt only " +
      "at close range. A Demon is over twice as fast as a Marine. One hit kills, and there is no more ammunition.",
    gameMs: 41_000,
    createWorld: (seed) => new Arena(seed),
    goal: { x: 0, y: 0, name: "the centre of the room" },
    explore: "explore",
    oracle: defend,
  }),
  "deadly-corridor-commands": createCommandScene({
    base: deadlyCorridor,
    metrics: deadlyCorridor.metrics,
    instructions:
      "Reach the armour at the far end of a corridor alive. Gunners stand on both sides, and shoot on sight. " +
      "A ChaingunGuy is the most dangerous and a Zombieman the least. One hit kills.",
    gameMs: 7200,
    createWorld: (seed) => new Corridor(seed),
    goal: { x: 1312 * UNIT, y: 0, name: "the armour" },
    explore: "advance",
    oracle: pressOn,
  }),
};
