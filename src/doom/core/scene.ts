import type { Policy } from "../../engine/policy.js";
import type { Candidate, Episode, Scene, Sentence, TopView } from "../../engine/scene.js";
import { UNIT } from "./fixed.js";
import type { Level } from "./level.js";
import type { Species } from "./monster.js";
import type { DoomObservation } from "./observation.js";
import { PLAYER_RADIUS } from "./player.js";

/** The counts that every Doom scene has and that ViZDoom can confirm. */
export const DOOM_COUNTS = ["shots", "hits", "kills", "hitsTaken", "damageTaken"] as const;

/** Its `tick` is ViZDoom's episode time, and an action is a bit mask of buttons. */
export interface DoomEpisode extends Episode<DoomObservation, number> {
  readonly dead: boolean;
  readonly totalReward: number;
  /** The player's angle in the engine's own unit: 2³² to a turn, unsigned. */
  readonly angle: number;
}

export interface DoomScene extends Scene<DoomObservation, number> {
  start(seed: number): DoomEpisode;
  readonly actions: readonly Candidate<number>[];
  readonly sentences: Readonly<Record<string, Sentence<DoomObservation>>>;
  readonly teacher: Policy<DoomObservation, number>;
  readonly sentenceTeacher: Policy<DoomObservation, number>;
  readonly topView: TopView<DoomObservation>;
}

export const DOOM_TIMING = { tickMs: 1000 / 35, lag: 1, idle: 0 } as const;

/** What a reader calls the engine's classes. */
const FIGURE_NAMES: Readonly<Record<string, string>> = {
  Demon: "demon",
  MarineChainsawVzd: "marine with a chainsaw",
  Zombieman: "rifleman",
  ShotgunGuy: "shotgunner",
  ChaingunGuy: "chaingunner",
};

export function createTopView(level: Level, species: readonly Species[]): TopView<DoomObservation> {
  const radii = new Map(species.map(({ name, radius }) => [name, radius]));
  return {
    walls: level.walls.map(({ line: { x, y, dx, dy } }) => [
      x / UNIT,
      y / UNIT,
      (x + dx) / UNIT,
      (y + dy) / UNIT,
    ]),
    figures: ({ x, y, angleDegrees, monsters }) => [
      { kind: "player", x, y, radius: PLAYER_RADIUS / UNIT, angleDegrees },
      ...monsters.map(({ name, x, y }) => ({
        kind: FIGURE_NAMES[name] ?? name,
        x,
        y,
        radius: (radii.get(name) ?? PLAYER_RADIUS) / UNIT,
      })),
    ],
  };
}
