// The fidelity gate of the paper's section S14: does the emulator reproduce a live episode from its observed ticks?

import { isDeepStrictEqual } from "node:util";
import type { Decision, Policy } from "../engine/policy.js";
import { lagOf, type Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { Client } from "./client.js";
import type { Recording } from "./recording.js";
import { Stepper } from "./stepper.js";

/** The share of each policy's episodes that must match, in percent. */
export const GATE_PERCENT = 85;

export interface Difference {
  /** A count's name, or `end`, or `action` for the first step at which the recorded answers give another one. */
  readonly count: string;
  readonly recorded: number;
  /** For `end`, null means that the emulated episode was still going on. */
  readonly emulated: number | null;
}

export interface EpisodeCheck {
  /** When the policy decides again. The episode matches if there are none. */
  readonly differences: readonly Difference[];
  /** Whether the recorded buttons lead to the recorded outcome. If so, any difference is the policy's. */
  readonly replays: boolean;
  /** The first observed tick at which the policy now chooses otherwise. */
  readonly divergesAt: number | null;
}

type Decide = (index: number, observation: unknown, tick: number) => unknown;

/** Plays the recorded ticks up to the recorded end, with the final wait as the last gap. */
async function emulate(
  scene: Scene,
  { seed, observedAt, endedAt, counts }: Recording,
  countNames: readonly string[] | undefined,
  decide: Decide,
): Promise<Difference[]> {
  const episode = scene.start(seed);
  const firstTick = episode.tick;
  if (observedAt[0] < firstTick) {
    throw new InputError(`observedAt: the scene starts at tick ${firstTick}, but found ${observedAt[0]}.`);
  }
  let index = -1;
  const timeline = {
    periodTicks: 1,
    observedAt: 0,
    sentAt: 0,
    arrivesAt: 0,
    inForceAt: 0,
    next(): void {
      index++;
      this.observedAt = (observedAt[index] ?? endedAt) - firstTick;
      this.inForceAt = (observedAt[index + 1] ?? endedAt) - firstTick + lagOf(scene);
    },
  };
  const untilEnd = {
    get done(): boolean {
      return episode.done || episode.tick >= endedAt;
    },
    step: (action: unknown): void => episode.step(action),
  };
  const stepper = new Stepper(untilEnd, timeline, new Client(scene.idle));
  while (stepper.advance()) stepper.submit(await decide(index, episode.observe(), stepper.ticks));

  const final = episode.counts();
  // A scene may mention a count only once it is above 0.
  const differences: Difference[] = (countNames ?? Object.keys({ ...final, ...counts }))
    .map((count) => ({ count, recorded: counts[count] ?? 0, emulated: final[count] ?? 0 }))
    .filter(({ recorded, emulated }) => recorded !== emulated);
  if (!episode.done || episode.tick <= observedAt[observedAt.length - 1]) {
    differences.push({ count: "end", recorded: endedAt, emulated: episode.done ? episode.tick : null });
  }
  return differences;
}

/** Emulates a recording twice: with its buttons, and with the policy deciding again. By default all counts are compared. */
export async function checkRecording(
  scene: Scene,
  policy: Policy,
  recording: Recording,
  countNames?: readonly string[],
): Promise<EpisodeCheck> {
  const { seed, buttons, observedAt, counts } = recording;
  const missing = countNames?.find((count) => !Object.hasOwn(counts, count));
  if (missing) throw new InputError(`counts: "${missing}" is missing.`);
  const replayed = await emulate(scene, recording, countNames, (index) => buttons[index]);

  const failed = new Set(recording.failed);
  const player = policy.start(seed);
  let held: Decision<unknown> = scene.idle;
  let divergesAt: number | null = null;
  const differences = await emulate(scene, recording, countNames, async (index, observation, tick) => {
    if (!failed.has(index)) held = await player.decide(observation, tick);
    if (!isDeepStrictEqual(held, buttons[index])) divergesAt ??= observedAt[index];
    return held;
  });
  return { differences, replays: replayed.length === 0, divergesAt };
}
