// Policies that run no code of the user's: a scene's own rules, and deciders.

import { RECIPE } from "../decider/fit.js";
import { untrainedModel } from "../decider/model.js";
import { readModel } from "../decider/model-file.js";
import { deciderPolicy } from "../decider/policy.js";
import type { SceneRunner } from "../emulator/scene-runner.js";
import { type Batching, type Policy, statelessPolicy } from "../engine/policy.js";
import { InputError } from "../io/input-error.js";
import type { SeedRange } from "../io/seeds.js";
import { bundledDeciders, bundledModelPath } from "./bundled.js";
import type { SceneSpec } from "./scenes.js";
import type { Stopwatch } from "./stopwatch.js";

export interface LoadedPolicy {
  readonly policy: Policy;
  /** Set where a call of the policy takes longer than the policy does, as across processes. */
  readonly stopwatch?: Stopwatch;
  readonly batches?: Batching;
  /** For a decider: its file, and the games that it learned from. */
  readonly model?: {
    readonly path: string;
    readonly trainedOn: readonly SeedRange[];
    readonly lastDecisions?: number;
  };
}

const UNTRAINED = "untrained";
/** What other frameworks save their models as. */
const FOREIGN_MODEL = /\.(pth?|ckpt|onnx|npz|pkl|keras|h5)$/i;

function scriptedPolicies(scene: SceneRunner["scene"]): Map<string, Policy> {
  return new Map([
    ...(scene.teacher ? [["teacher", scene.teacher] as const] : []),
    ...(scene.sentenceTeacher ? [["sentence-teacher", scene.sentenceTeacher] as const] : []),
    ["idle", statelessPolicy(() => scene.idle)],
    ...Object.entries(scene.policies ?? {}),
  ]);
}

export function loadDecider(
  path: string,
  { loader, name }: SceneSpec,
  scene: SceneRunner["scene"],
): LoadedPolicy {
  if (FOREIGN_MODEL.test(path))
    throw new InputError(
      "load this model in a .py file that defines policy(observation), and give that file.",
      path,
    );
  const model = readModel(path);
  if (loader === "bundled" && model.metadata.scene !== name)
    throw new InputError(`${path} was trained for ${model.metadata.scene}, and cannot play ${name}.`);
  const { seeds: trainedOn, lastDecisions } = model.metadata;
  return { policy: deciderPolicy(model, scene), model: { path, trainedOn, lastDecisions } };
}

export function loadNamed(name: string, sceneSpec: SceneSpec, scene: SceneRunner["scene"]): LoadedPolicy {
  const scripted = scriptedPolicies(scene);
  const policy = scripted.get(name);
  if (policy) return { policy };
  const path = bundledModelPath(sceneSpec.name, name);
  if (path) return loadDecider(path, sceneSpec, scene);
  const [sentenceStyle] = Object.keys(scene.sentences ?? {});
  if (name === UNTRAINED && sentenceStyle) {
    const metadata = { scene: sceneSpec.name, sentenceStyle, seeds: [] };
    return { policy: deciderPolicy(untrainedModel(RECIPE.trainingSeed, metadata), scene) };
  }
  const names = [
    ...scripted.keys(),
    ...bundledDeciders(sceneSpec.name),
    ...(sentenceStyle ? [UNTRAINED] : []),
  ];
  throw new InputError(
    `Unknown policy "${name}". ${sceneSpec.name} has ${names.join(", ")}; or give a file's path or a URL.`,
  );
}
