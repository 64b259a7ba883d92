// Decisions for Python's loop from a policy that lives here, or that a command watches.

import type { PlayOptions } from "../../emulator/scene-runner.js";
import type { Timeline } from "../../emulator/timeline.js";
import { chunk, isChunk, type Player, type PolicyTiming } from "../../engine/policy.js";
import type { Bridge } from "./bridge.js";
import { nextBlock } from "./timeline.js";

/** One lane's request. */
export interface Asked {
  readonly place: number;
  readonly observation: unknown;
  readonly words: unknown;
  /** In a rollout: the actions so far, and whether this is its last. */
  readonly rolled?: { readonly actions: readonly unknown[]; readonly isLast: boolean };
  /** The rewards so far. */
  readonly earned: number;
  readonly timing: Omit<PolicyTiming, "delay"> & { readonly delay: number | null };
}

/** The ticks since the last request, for players that see every one. */
export type Passed = readonly (readonly [place: number, tick: number, observation: unknown])[];

export function show(players: readonly Player[], passed: Passed = []): void {
  for (const [place, tick, observation] of passed) players[place].observe?.(observation, tick);
}

/** A timeline may depend on the decisions so far, as in hindsight, so each reply has only its next request. */
export async function answer(
  bridge: Bridge,
  { observation, words, earned, rolled, timing: given }: Asked,
  player: Player,
  timeline: Timeline,
  { observer }: PlayOptions,
): Promise<object> {
  const timing = { ...given, delay: given.delay ?? undefined };
  bridge.present = { observation, words, earned, timing };
  const decision = await player.decide(observation, timing.tick, timing);
  const isWhole = rolled?.isLast ?? true;
  if (isWhole) observer?.(observation, rolled ? chunk([...rolled.actions, decision]) : decision, timing.tick);
  return {
    actions: (isChunk(decision) ? decision.actions : [decision]).map((action) => bridge.encodeAction(action)),
    isChunk: isChunk(decision),
    goesOn: isChunk(decision) && Boolean(decision.goesOn),
    block: isWhole && nextBlock(timeline, 1),
    isShowing: player.observe !== undefined,
  };
}
