import { DOOM_COUNTS } from "../../doom/core/scene.js";
import { DOOM_SCENES } from "../../doom/scenes.js";
import { checkRecording, type EpisodeCheck } from "../../emulator/gate.js";
import type { PlacedRecording } from "../../emulator/recording.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError, messageOf } from "../../io/input-error.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { resolveScene, type SceneSpec } from "../../loaders/scenes.js";
import { defineJob } from "../../run/job.js";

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
