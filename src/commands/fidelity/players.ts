// Who decides each recorded episode again, and in which scene.

import { z } from "zod";
import type { AnyRecording, PlacedRecording, Recording } from "../../emulator/recording.js";
import { sceneOptions } from "../../experiment/options.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError, option } from "../../io/input-error.js";
import { memoized } from "../../io/memo.js";
import { type Arm, formatPolicy, parseArms, parsePolicy } from "../../loaders/arms.js";
import { bundledDeciders, bundledModelPath, isName } from "../../loaders/bundled.js";
import { type PolicySpec, policySpec } from "../../loaders/policies.js";
import { parseScene } from "../../loaders/scenes.js";
import { flag, listFlag, textFlag } from "../../run/options.js";
import { TEACHER } from "../../stats/rows.js";
import { labelOf, type PlayerOfRecording } from "./check.js";

/** The options that say so. */
export const playerOptions = z.strictObject({
  lag: sceneOptions.shape.lag,
  onSkip: flag(
    "<rule>",
    "the waiting rule, in place of the one that a controller recorded",
    sceneOptions.shape.onSkip,
  ),
  policy: listFlag(
    "<policy...>",
    "[LABEL=]POLICY, to play again in the recorded episodes of that label or policy",
  ),
  teacher: textFlag("<policy>", "the policy to play again in the teacher's recorded episodes"),
  scene: textFlag("<file>", "the scene, for recordings of one that is not bundled"),
});

function namedIn(arm: Arm, recording: AnyRecording): PolicySpec | undefined {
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
function policyForRecording(
  { file, line, recording }: PlacedRecording<AnyRecording>,
  arms: readonly Arm[],
): PolicySpec {
  const [given] = arms.flatMap((arm) => namedIn(arm, recording) ?? []);
  if (given) return given;
  const {
    scene = "",
    policy,
    modelHash,
  }: Partial<Recording> & Pick<Recording, "policy"> = { ...recording, version: 1 };
  const named = policySpec(policy);
  if (named.loader === "bundled" && recording.scene !== undefined) return named;
  const bundled = bundledHashes(scene).find(({ hash }) => hash === modelHash);
  if (bundled) return policySpec(bundled.name);
  if (named.loader === "model" && policy.endsWith(".safetensors")) return named;
  throw new InputError(
    `${file}, line ${line}: the policy ${JSON.stringify(policy)} is not bundled. To let it decide ` +
      "again, give it with --policy.",
  );
}

function sceneForRecording(
  { file, line, recording: { scene } }: PlacedRecording<AnyRecording>,
  given?: string,
): string {
  if (scene !== undefined && isName(scene)) return scene;
  if (given !== undefined) return given;
  // With a second colon, Gymnasium would import a module.
  if (scene !== undefined && /^gym:[\w/-]+$/.test(scene)) return scene;
  if (scene === undefined)
    throw new InputError(`${file}, line ${line}: it names no scene. Give the simulator with --scene.`);
  throw new InputError(
    `${file}, line ${line}: the scene ${JSON.stringify(scene)} is not bundled. To let it run, give it with --scene.`,
  );
}

/** Refuses a `policy` or `scene` that is for none of the episodes, since the gate would pass without having tried it. */
export function playersOf(
  episodes: readonly PlacedRecording<AnyRecording>[],
  { lag, onSkip, policy = [], teacher, scene }: z.output<typeof playerOptions>,
): PlayerOfRecording {
  const labels = [...new Set(episodes.map(({ recording }) => labelOf(recording)))];
  const arms = parseArms(policy);
  // A user's own loop gives its policy no name.
  if (arms.length === 1 && episodes.every(({ recording }) => recording.scene === undefined))
    arms[0] = { ...arms[0], label: labels[0] };
  const unused = arms.find((arm) => !episodes.some(({ recording }) => namedIn(arm, recording)));
  if (unused) {
    throw new InputError(
      `no episode is of "${unused.label}". Write LABEL=POLICY, with one of the recorded labels: ${labels.join(", ")}.`,
      option("policy"),
    );
  }
  if (
    scene !== undefined &&
    episodes.every(({ recording }) => isName(recording.scene ?? "") && recording.scene !== scene)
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
    onSkip,
  });
}
