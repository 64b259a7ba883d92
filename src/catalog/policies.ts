import { RECIPE } from "../decider/fit.js";
import { untrainedModel } from "../decider/model.js";
import { readModel } from "../decider/model-file.js";
import { deciderPolicy } from "../decider/policy.js";
import { DOOM_SCENES } from "../doom/scenes.js";
import type { Stage } from "../emulator/stage.js";
import { withHoldAndStale } from "../emulator/wrappers.js";
import { type Policy, statelessPolicy } from "../engine/policy.js";
import { InputError } from "../io/input-error.js";
import type { SeedRange } from "../io/seeds.js";
import type { Host } from "./host.js";
import { memoized } from "./memo.js";
import { bridgeFor, isPythonScene, PYTHON_FILE, resolveStage, SCRIPT_FILE } from "./scenes.js";
import {
  bundledDeciders,
  bundledModelPath,
  isName,
  isUrl,
  type PolicySpec,
  type SceneSpec,
} from "./specs.js";
import { checkedPolicy } from "./user/checked-policy.js";

export interface ResolvedPolicy {
  readonly policy: Policy;
  /** For a decider: its file, and the games that it learned from. */
  readonly model?: { readonly path: string; readonly trainedOn: readonly SeedRange[] };
}

const UNTRAINED = "untrained";

/** What other frameworks save their models as. */
const FOREIGN_MODEL = /\.(zip|pth?|ckpt|onnx|npz|pkl|keras|h5)$/i;

function scriptedPolicies(scene: Stage["scene"]): Map<string, Policy> {
  return new Map([
    ...(scene.teacher ? [["teacher", scene.teacher] as const] : []),
    ...(scene.sentenceTeacher ? [["sentence-teacher", scene.sentenceTeacher] as const] : []),
    ["idle", statelessPolicy(() => scene.idle)],
    ...Object.entries(scene.policies ?? {}),
  ]);
}

function loadDecider(path: string, sceneName: string, scene: Stage["scene"]): ResolvedPolicy {
  const model = readModel(path);
  if (isName(sceneName) && model.metadata.scene !== sceneName) {
    throw new InputError(`${path} was trained for ${model.metadata.scene}, and cannot play ${sceneName}.`);
  }
  return { policy: deciderPolicy(model, scene), model: { path, trainedOn: model.metadata.seeds } };
}

const loadPolicy = memoized(
  async ({ source, model }: PolicySpec, sceneSpec: SceneSpec, host: Host): Promise<ResolvedPolicy> => {
    const { scene } = await resolveStage(sceneSpec, host);
    if (isUrl(source)) {
      const { urlPolicy } = await import("../http/url-policy.js");
      const sceneName = isName(sceneSpec.name) ? sceneSpec.name : undefined;
      return { policy: urlPolicy(source, scene, { timeoutMs: host.timeoutMs, model, sceneName }) };
    }
    if (/^[\w.-]+:\d+(\/|$)/.test(source)) throw new InputError(`For a server, write http://${source}.`);
    if (model !== undefined) throw new InputError(`${source}: model= is for a policy at a URL.`);
    // Doom takes any sum of buttons, named or not, and refuses the rest itself.
    const checked = (policy: Policy): Policy =>
      checkedPolicy(policy, scene, !Object.hasOwn(DOOM_SCENES, sceneSpec.name));
    if (PYTHON_FILE.test(source)) {
      const policy = await (await bridgeFor(sceneSpec, host)).loadPolicy(source);
      // A Python scene checks actions against its own space.
      return { policy: isPythonScene(sceneSpec.name) ? policy : checked(policy) };
    }
    if (SCRIPT_FILE.test(source)) {
      const { loadUserPolicy } = await import("./user/policy.js");
      return { policy: checked(await loadUserPolicy(source)) };
    }
    if (FOREIGN_MODEL.test(source)) {
      throw new InputError(
        `${source}: load this model in a .py file that defines policy(observation), and give that file.`,
      );
    }
    if (!isName(source)) return loadDecider(source, sceneSpec.name, scene);
    const scripted = scriptedPolicies(scene);
    const policy = scripted.get(source);
    if (policy) return { policy };
    const path = bundledModelPath(sceneSpec.name, source);
    if (path) return loadDecider(path, sceneSpec.name, scene);
    const [sentenceStyle] = Object.keys(scene.sentences ?? {});
    if (source === UNTRAINED && sentenceStyle) {
      const metadata = { scene: sceneSpec.name, sentenceStyle, seeds: [] };
      return { policy: deciderPolicy(untrainedModel(RECIPE.trainingSeed, metadata), scene) };
    }
    const names = [
      ...scripted.keys(),
      ...bundledDeciders(sceneSpec.name),
      ...(sentenceStyle ? [UNTRAINED] : []),
    ].join(", ");
    throw new InputError(
      `Unknown policy "${source}". ${sceneSpec.name} has ${names}; or give a file's path or a URL.`,
    );
  },
);

/** The policy that a spec names, for one scene. A worker loads each one once. */
export async function resolvePolicy(
  spec: PolicySpec,
  sceneSpec: SceneSpec,
  host: Host,
): Promise<ResolvedPolicy> {
  const { scene } = await resolveStage(sceneSpec, host);
  const loaded = await loadPolicy({ source: spec.source, model: spec.model }, sceneSpec, host);
  const policy = withHoldAndStale(loaded.policy, spec, scene.idle);
  if (PYTHON_FILE.test(spec.source)) (await bridgeFor(sceneSpec, host)).blindWrappers.add(policy);
  return { ...loaded, policy };
}
