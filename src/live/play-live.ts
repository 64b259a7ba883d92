import { setTimeout as sleep } from "node:timers/promises";
import type { GapSource } from "../emulator/gaps.js";
import type { Recording } from "../emulator/recording.js";
import { isChunk, type Policy } from "../engine/policy.js";
import type { Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { CallError } from "../loaders/http/client.js";
import type { LiveEngine } from "./engine.js";

/** How far into its last tick an imposed wait ends. Timers and threads run late far more often than early. */
const IMPOSED_OFFSET_TICKS = 0.25;
const WARM_UP_CALLS = 4;

type PlayedFields = "observedAt" | "buttons" | "latencyMs" | "failed" | "endedAt" | "dead" | "counts";

export interface LiveEpisode {
  readonly played: Pick<Recording, PlayedFields>;
  /** Why the first failed call failed. */
  readonly failure?: string;
  /** With imposed gaps: how many decisions met theirs. */
  readonly met?: number;
}

/** The paper's S: the teacher, after making the policy's real call and discarding the answer. */
export function latencyMatched(teacher: Policy, policy: Policy): Policy {
  return {
    start(seed) {
      const [player, caller] = [teacher.start(seed), policy.start(seed)];
      return {
        async decide(observation, tick) {
          await caller.decide(observation, tick);
          return player.decide(observation, tick);
        },
      };
    },
  };
}

/** Gets one answer before the clock starts, which opens the connection and finds a server that is down. */
async function warmUp(policy: Policy, seed: number, observation: unknown): Promise<void> {
  for (let calls = 1; ; calls++) {
    try {
      await policy.start(seed).decide(observation, 0);
      return;
    } catch (error) {
      if (!(error instanceof CallError) || error.details.timedOut || calls === WARM_UP_CALLS) throw error;
    }
  }
}

/** Plays one seed on the wall clock. With `gaps`, each action is kept back until its gap is nearly over. */
export async function playLive(
  engine: LiveEngine,
  scene: Scene,
  policy: Policy,
  seed: number,
  gaps?: GapSource,
): Promise<LiveEpisode> {
  const opening = scene.start(seed);
  await warmUp(policy, seed, opening.observe());
  const player = policy.start(seed);
  const nextGap = gaps?.(seed);
  const [observedAt, latencyMs, failed]: number[][] = [[], [], []];
  const buttons: unknown[] = [];
  let action = scene.idle;
  let failure: CallError | undefined;
  let met = 0;

  let frame = await engine.start(seed);
  while ("observation" in frame) {
    const { tick, observation } = frame;
    const observedMs = performance.now();
    const signedGap = nextGap?.() ?? 1;
    try {
      // An imposed failure brings no decision either.
      if (signedGap < 0) failed.push(observedAt.length);
      else action = await player.decide(observation, tick - opening.tick);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      // No decision came, so the action in force stays in force.
      failure ??= error;
      failed.push(observedAt.length);
    }
    if (isChunk(action))
      throw new InputError("live takes single actions, but the policy answered with a chunk.");
    const tookMs = performance.now() - observedMs;
    const gap = Math.abs(signedGap);
    const waitTicks = gap - 1 - (observedAt.length === 0 ? engine.headStartTicks : 0);
    if (waitTicks > 0) await sleep(Math.max(0, (waitTicks + IMPOSED_OFFSET_TICKS) * scene.tickMs - tookMs));
    frame = await engine.act(action);
    if (frame.tick === tick + gap) met++;
    observedAt.push(tick);
    // A copy, since a policy may refill one list with each of its actions.
    buttons.push(structuredClone(action));
    latencyMs.push(Math.round(100 * tookMs) / 100);
  }

  if (failure && failed.length === observedAt.length) throw failure;
  const { tick: endedAt, dead, counts } = frame;
  return {
    played: { observedAt, buttons, latencyMs, ...(failed.length > 0 && { failed }), endedAt, dead, counts },
    ...(failure && { failure: failure.message }),
    ...(gaps && { met }),
  };
}
