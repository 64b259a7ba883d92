import type { CommandStatus } from "../../engine/commands.js";
import { statelessPolicy } from "../../engine/policy.js";
import type { Candidate, CommandScene, Episode } from "../../engine/scene.js";
import type { Body } from "../core/body.js";
import type { DoomObservation } from "../core/observation.js";
import type { DoomScene } from "../core/scene.js";
import type { World } from "../core/world.js";
import { Executor, GOAL_UNITS, type Sighting } from "./executor.js";

export interface CommandObservation extends DoomObservation {
  /** The enemies in sight, nearest first. */
  readonly enemies: readonly Sighting[];
  readonly goalDistance: number;
  /** The command that drove the last tic, and how it stands. */
  readonly command: string;
  readonly status: CommandStatus;
  /** The commands on offer. Each one's action is its name. */
  readonly options: readonly Candidate<string>[];
  /** A thinker's words, which end the sentence. */
  readonly advice?: string;
}

export type DoomCommandScene = CommandScene<CommandObservation, string>;

/** What sets one scene's commands apart. */
export interface Mission {
  readonly base: DoomScene;
  readonly metrics: DoomScene["metrics"];
  readonly instructions: string;
  readonly gameMs: number;
  createWorld(seed: number): World;
  /** Where `advance` leads, in the engine's units, and what it is called. */
  readonly goal: Pick<Body, "x" | "y"> & { readonly name: string };
  /** The command that looks for something new. `explore` is offered only where it is that one. */
  readonly explore: "explore" | "advance";
  oracle(observation: CommandObservation): string;
}

function option(name: string, description: string): Candidate<string> {
  return { name, description, action: name };
}

const RETREAT = option("retreat", "retreat from the enemies without firing");
const EXPLORE = option("explore", "explore by turning to look around");
const WAIT = option("wait", "wait without firing");

export function shootCommand({ id }: Sighting): string {
  return `shoot_${id}`;
}

function roundDown(value: number, step: number): number {
  return step * Math.floor(value / step);
}

function shootOption(enemy: Sighting): Candidate<string> {
  const degrees = roundDown(Math.abs(enemy.offsetDegrees), 10);
  const side = degrees === 0 ? "ahead" : `${degrees} degrees ${enemy.offsetDegrees > 0 ? "left" : "right"}`;
  return option(shootCommand(enemy), `shoot ${enemy.name}, ${roundDown(enemy.distance, 50)} away, ${side}`);
}

/** "health 80 | ammo 15 | enemies 2 | nearest 350 | goal 0 | last command running" */
function sentence({ health, ammo, enemies, goalDistance, status, advice }: CommandObservation): string {
  const nearest = enemies.length > 0 ? ` | nearest ${roundDown(enemies[0].distance, 50)}` : "";
  return (
    `health ${roundDown(health, 20)} | ammo ${ammo === 0 ? "none" : 5 * Math.ceil(ammo / 5)} | enemies ${enemies.length}${nearest}` +
    ` | goal ${roundDown(goalDistance, 100)} | last command ${status}${advice ? ` | advice: ${advice}` : ""}`
  );
}

function startEpisode(
  mission: Mission,
  advance: Candidate<string>,
  seed: number,
): Episode<CommandObservation, string> {
  const world = mission.createWorld(seed);
  const executor = new Executor(world, mission.goal);
  return {
    get tick() {
      return world.tick;
    },
    get done() {
      return world.done;
    },
    step: (command) => executor.step(command),
    counts: () => world.counts(),
    observe() {
      const { tic, x, y, angleDegrees, health, ammo, ready, monsters } = world.observe();
      const { goalDistance, command, status } = executor;
      const enemies = executor.sightings();
      const options = executor.hasAmmunition ? enemies.map(shootOption) : [];
      if (goalDistance >= GOAL_UNITS || mission.explore === "advance") options.push(advance);
      if (enemies.length > 0) options.push(RETREAT);
      if (mission.explore === "explore") options.push(EXPLORE);
      options.push(WAIT);
      return {
        tic,
        x,
        y,
        angleDegrees,
        health,
        ammo,
        ready,
        monsters,
        enemies,
        goalDistance,
        command,
        status,
        options,
      };
    },
  };
}

/** A Doom scene whose actions are commands. An executor presses the buttons, on skipped ticks too. */
export function createCommandScene(mission: Mission): DoomCommandScene {
  const { base, metrics, instructions, gameMs, explore } = mission;
  const advance = option("advance", `advance to ${mission.goal.name} without firing`);
  return {
    tickMs: base.tickMs,
    lag: base.lag,
    idle: WAIT.action,
    metrics,
    start: (seed) => startEpisode(mission, advance, seed),
    candidates: ({ options }) => options,
    sentences: { plain: sentence },
    teacher: statelessPolicy(mission.oracle),
    topView: base.topView,
    commands: {
      instructions,
      gameMs,
      explore,
      situation: ({ x, y, health, enemies, command, status }) => ({
        x,
        y,
        health,
        enemyInSight: enemies.length > 0,
        command,
        status,
      }),
      restate: (observation, changes) => ({ ...observation, ...changes }),
    },
  };
}
