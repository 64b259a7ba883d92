// Who decides each recorded episode again, and in which scene.
import { type Arm, formatPolicy, parseArms, parsePolicy } from "../../catalog/arms.js";
import { memoized } from "../../catalog/memo.js";
import { bundledDeciders, bundledModelPath, isName, isUrl, type PolicySpec } from "../../catalog/specs.js";
import type { PlacedRecording, Recording } from "../../emulator/recording.js";
import { readBytes, sha256 } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import { TEACHER } from "../../stats/rows.js";
import { type Casting, labelOf } from "./gate.js";

export interface CastingOptions {
  /** In place of the scene's own. */
  readonly lag?: number;
  /** Each as `[LABEL=]POLICY`: who decides again for the episodes with that label or policy. */
  readonly policy?: string | readonly string[];
  /** Who decides again for the teacher's episodes. */
  readonly teacher?: string;
  /** The scene's file, for recordings of a scene that is not bundled. */
  readonly scene?: string;
}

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
function castPolicy({ file, line, recording }: PlacedRecording, arms: readonly Arm[]): PolicySpec {
  const [given] = arms.flatMap((arm) => namedIn(arm, recording) ?? []);
  if (given) return given;
  const { scene, policy, modelHash } = recording;
  if (isName(policy)) return { source: policy };
  const bundled = bundledHashes(scene).find(({ hash }) => hash === modelHash);
  if (bundled) return { source: bundled.name };
  if (policy.endsWith(".safetensors") && !isUrl(policy)) return { source: policy };
  throw new InputError(
    `${file}, line ${line}: the policy ${JSON.stringify(policy)} is not bundled. To let it decide ` +
      "again, give it with --policy.",
  );
}

function castScene({ file, line, recording: { scene } }: PlacedRecording, given?: string): string {
  if (isName(scene)) return scene;
  if (given !== undefined) return given;
  throw new InputError(
    `${file}, line ${line}: the scene ${JSON.stringify(scene)} is not bundled. To let it run, give it with --scene.`,
  );
}

/** Refuses a `policy` or `scene` that is for none of the episodes, since the gate would pass without having tried it. */
export function castingOf(
  episodes: readonly PlacedRecording[],
  { lag, policy = [], teacher, scene }: CastingOptions,
): Casting {
  const arms = parseArms([policy].flat());
  const unused = arms.find((arm) => !episodes.some(({ recording }) => namedIn(arm, recording)));
  if (unused) {
    const labels = [...new Set(episodes.map(({ recording }) => labelOf(recording)))].join(", ");
    throw new InputError(
      `--policy: no episode is of "${unused.label}". Write LABEL=POLICY, with one of the recorded labels: ${labels}.`,
    );
  }
  if (
    scene !== undefined &&
    episodes.every(({ recording }) => isName(recording.scene) && recording.scene !== scene)
  ) {
    throw new InputError(
      `--scene: no episode is of "${scene}". A recording of a bundled scene names its own.`,
    );
  }
  if (teacher !== undefined) arms.unshift({ label: TEACHER, policies: [parsePolicy(teacher)] });
  return (episode) => ({
    scene: { name: castScene(episode, scene), lag },
    policy: castPolicy(episode, arms),
  });
}
