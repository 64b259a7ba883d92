// Who decides each recorded episode again, and in which scene.

import { z } from "zod";
import type { PlacedRecording, Recording } from "../../emulator/recording.js";
import { sceneOptions } from "../../experiment/options.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError, option } from "../../io/input-error.js";
import { memoized } from "../../io/memo.js";
import { type Arm, formatPolicy, parseArms, parsePolicy } from "../../loaders/arms.js";
import { bundledDeciders, bundledModelPath, isName } from "../../loaders/bundled.js";
import { type PolicySpec, policySpec } from "../../loaders/policies.js";
import { parseScene } from "../../loaders/scenes.js";
import { listFlag, textFlag } from "../../run/options.js";
import { TEACHER } from "../../stats/rows.js";
import { labelOf, type PlayerOfRecording } from "./check.js";

/** The options that say so. */
export const playerOptions = z.strictObject({
  lag: sceneOptions.shape.lag,
  policy: listFlag(
    "<policy...>",
    "[LABEL=]POLICY, which decides again for the episodes of that label or policy",
  ),
  teacher: textFlag("<policy>", "who decides again for the teacher's episodes"),
  scene: textFlag("<file>", "the scene, for recordings of one that is not bundled"),
});

function namedIn(arm: Arm, recording: Recording): PolicySpec | undefined {
  const same = arm.policies.find((spec) => formatPolicy(spec) === recording.policy);
  return same ?? (arm.label === labelOf(recording) ? arm.policies[0] : undefined);
}

const bundledHashes = memoized((scene: string) =>
  bundledDeciders(scene).map((name) => ({
    name,
    hash: sha256(readBytes(bundledModelPath(scene, name) as string)),
  })),
);

/** A recording is data. It may name a bundled policy or a model, but only the user can have code run or a URL called. */
function policyForRecording({ file, line, recording }: PlacedRecording, arms: readonly Arm[]): PolicySpec {
  const [given] = arms.flatMap((arm) => namedIn(arm, recording) ?? []);
  if (given) return given;
  const { scene, policy, modelHash } = recording;
  const named = policySpec(policy);
  if (named.loader === "bundled") return named;
  const bundled = bundledHashes(scene).find(({ hash }) => hash === modelHash);
  if (bundled) return policySpec(bundled.name);
  if (named.loader === "model" && policy.endsWith(".safetensors")) return named;
  throw new InputError(
    `${file}, line ${line}: the policy ${JSON.stringify(policy)} is not bundled. To let it decide ` +
      "again, give it with --policy.",
  );
}

function sceneForRecording({ file, line, recording: { scene } }: PlacedRecording, given?: string): string {
  if (isName(scene)) return scene;
  if (given !== undefined) return given;
  throw new InputError(
    `${file}, line ${line}: the scene ${JSON.stringify(scene)} is not bundled. To let it run, give it with --scene.`,
  );
}

/** Refuses a `policy` or `scene` that is for none of the episodes, since the gate would pass without having tried it. */
export function playersOf(
  episodes: readonly PlacedRecording[],
  { lag, policy = [], teacher, scene }: z.output<typeof playerOptions>,
): PlayerOfRecording {
  const arms = parseArms(policy);
  const unused = arms.find((arm) => !episodes.some(({ recording }) => namedIn(arm, recording)));
  if (unused) {
    const labels = [...new Set(episodes.map(({ recording }) => labelOf(recording)))].join(", ");
    throw new InputError(
      `no episode is of "${unused.label}". Write LABEL=POLICY, with one of the recorded labels: ${labels}.`,
      option("policy"),
    );
  }
  if (
    scene !== undefined &&
    episodes.every(({ recording }) => isName(recording.scene) && recording.scene !== scene)
  ) {
    throw new InputError(
      `no episode is of "${scene}". A recording of a bundled scene names its own.`,
      option("scene"),
    );
  }
  if (teacher !== undefined) arms.unshift({ label: TEACHER, policies: [parsePolicy(teacher)] });
  return (episode) => ({
    scene: parseScene(sceneForRecording(episode, scene), { lag }),
    policy: policyForRecording(episode, arms),
  });
}
