import { z } from "zod";
import { MAX_SEED } from "../io/seeds.js";
import { ALL_BUTTONS } from "./core/buttons.js";
import { UNIT } from "./core/fixed.js";
import type { DoomEpisode } from "./core/scene.js";
import { DOOM_SCENES } from "./scenes.js";

const sceneNames = Object.keys(DOOM_SCENES);

const counters = {
  health: z.int(),
  ammo: z.int(),
  ready: z.literal([0, 1]),
  hits: z.int(),
  kills: z.int(),
  hitsTaken: z.int(),
  damageTaken: z.int(),
  totalReward: z.number(),
};

const stateSchema = z.object({
  tic: z.int(),
  x: z.int(),
  y: z.int(),
  angle: z.int(),
  ...counters,
  monsters: z.array(z.tuple([z.string(), z.int(), z.int()])),
});

export const traceSchema = z.object({
  version: z.literal(1, "this program reads traces of version 1 only").optional(),
  scene: z.enum(sceneNames, {
    error: ({ input }) => `expected ${sceneNames.join(" or ")}, but found ${JSON.stringify(input) ?? "none"}`,
  }),
  seed: z.int().min(0).max(MAX_SEED),
  policy: z.string().optional(),
  buttons: z.array(z.int().min(0).max(ALL_BUTTONS)),
  states: z
    .array(stateSchema)
    .refine(
      (states) => states.every(({ tic }, index) => index === 0 || tic > states[index - 1].tic),
      "the tics must rise",
    ),
  end: z.object({ tic: z.int(), dead: z.boolean(), ...counters }),
});

/** One episode of paused play: the buttons of every tic, and states that they led to. */
export type Trace = z.output<typeof traceSchema>;

/** Positions are in 1/65536 of a unit, and the monsters come oldest first. */
export type TraceState = z.output<typeof stateSchema>;

/** An episode's present state, as a trace records it. */
export function traceState(episode: DoomEpisode): TraceState {
  const { tic, x, y, health, ammo, ready, monsters } = episode.observe();
  const { hits, kills, hitsTaken, damageTaken } = episode.counts();
  return {
    tic,
    x: x * UNIT,
    y: y * UNIT,
    angle: episode.angle,
    health,
    ammo,
    ready: ready ? 1 : 0,
    hits,
    kills,
    hitsTaken,
    damageTaken,
    totalReward: episode.totalReward,
    monsters: monsters.map(({ name, x, y }) => [name, x * UNIT, y * UNIT]),
  };
}
