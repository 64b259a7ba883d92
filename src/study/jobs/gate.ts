import type { Host } from "../../catalog/host.js";
import { resolvePolicy } from "../../catalog/policies.js";
import { resolveScene } from "../../catalog/scenes.js";
import type { PolicySpec, SceneSpec } from "../../catalog/specs.js";
import { DOOM_COUNTS, DOOM_SCENES } from "../../doom/scenes.js";
import { checkRecording, type EpisodeCheck } from "../../emulator/gate.js";
import type { PlacedRecording } from "../../emulator/recording.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError, messageOf } from "../../io/input-error.js";
import type { JobKind } from "../run/job.js";

/** Puts recordings of one policy in one scene through the gate. */
export type GateJob = JobKind<
  "gate",
  { readonly scene: SceneSpec; readonly policy: PolicySpec; readonly episodes: readonly PlacedRecording[] },
  { readonly checks: readonly EpisodeCheck[]; readonly modelHash: string | null }
>;

export async function run(input: GateJob["input"], host: Host): Promise<GateJob["output"]> {
  let [current] = input.episodes;
  try {
    const scene = await resolveScene(input.scene);
    const { policy, model } = await resolvePolicy(input.policy, input.scene, host);
    const countNames = Object.hasOwn(DOOM_SCENES, input.scene.name) ? DOOM_COUNTS : undefined;
    const checks = [];
    for (current of input.episodes)
      checks.push(await checkRecording(scene, policy, current.recording, countNames));
    return { checks, modelHash: model ? sha256(readBytes(model.path)) : null };
  } catch (error) {
    throw new InputError(`${current.file}, line ${current.line}: ${messageOf(error)}`);
  }
}
