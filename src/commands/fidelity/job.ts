import { DOOM_COUNTS } from "../../doom/core/scene.js";
import { DOOM_SCENES } from "../../doom/scenes.js";
import { type Controlled, controlledGaps, firstOtherAction } from "../../emulator/controlled.js";
import { cyclingGaps } from "../../emulator/gaps.js";
import { checkRecording, type Difference, type EpisodeCheck } from "../../emulator/gate.js";
import type { PlacedRecording } from "../../emulator/recording.js";
import { loadArm, type Setup } from "../../experiment/loaded-arm.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError, messageOf } from "../../io/input-error.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { resolveScene, type SceneSpec } from "../../loaders/scenes.js";
import { defineJob } from "../../run/job.js";
import { NO_WAITING_SCHEDULE } from "../../schedules/schedules.js";

interface Recorded {
  readonly scene: SceneSpec;
  readonly policy: PolicySpec;
  readonly episodes: readonly PlacedRecording[];
}

/** Puts recordings of one policy in one scene through the fidelity gate. */
export const fidelityJob = defineJob("gate", import.meta.url, async (input: Recorded, machine) => {
  let [current] = input.episodes;
  try {
    const scene = await resolveScene(input.scene);
    const { policy, model } = await resolvePolicy(input.policy, input.scene, machine);
    const countNames = Object.hasOwn(DOOM_SCENES, input.scene.name) ? DOOM_COUNTS : undefined;
    const checks: EpisodeCheck[] = [];
    for (current of input.episodes)
      checks.push(await checkRecording(scene, policy, current.recording, countNames));
    return { checks, modelHash: model ? sha256(readBytes(model.path)) : null };
  } catch (error) {
    throw new InputError(messageOf(error), `${current.file}, line ${current.line}`);
  }
});

interface ControlledEpisode {
  readonly setup: Setup;
  readonly policy: PolicySpec;
  readonly episode: PlacedRecording<Controlled>;
}

/**
 * The same for one episode of Python's controller. The recorded answers must give the recorded actions, which tests the
 * timing alone. Then the policy decides again, and must reach the recorded return.
 */
export const controlledGateJob = defineJob(
  "controlled-gate",
  import.meta.url,
  async (
    { setup, policy, episode: { file, line, recording } }: ControlledEpisode,
    machine,
  ): Promise<EpisodeCheck> => {
    const { seed, rules, counts, actions } = recording;
    const arm = await loadArm(
      { setup, policy, schedule: NO_WAITING_SCHEDULE, arm: `${file}, line ${line}` },
      machine,
    );
    const schedule = arm.scheduleOf({ ...rules, gaps: cyclingGaps([controlledGaps(recording)]) });
    // Only Python can call a function that is the waiting rule.
    const divergesAt = setup.rules.onSkip.startsWith("object:")
      ? null
      : firstOtherAction(recording, schedule(seed), { ...setup.rules, ...policy });
    const outcome = await arm.play(seed, {}, undefined, schedule);
    const differences: Difference[] = [];
    // A user's own loop may add the rewards up in single precision.
    if (Math.abs(outcome.counts.return - counts.return) > 1e-5 * Math.abs(counts.return))
      differences.push({ count: "return", recorded: counts.return, emulated: outcome.counts.return });
    if (outcome.ticks !== actions.length)
      differences.push({ count: "ticks", recorded: actions.length, emulated: outcome.ticks });
    if (divergesAt !== null) differences.push({ count: "action", recorded: divergesAt, emulated: null });
    return { differences, replays: divergesAt === null, divergesAt };
  },
);
