// One entry for each kind of policy. Each loads its code only when it is used.

import type { SceneRunner } from "../emulator/scene-runner.js";
import { drainingQueue, withHoldAndStale } from "../emulator/wrappers.js";
import type { Policy } from "../engine/policy.js";
import { forecasting } from "../forecaster/policy.js";
import { InputError } from "../io/input-error.js";
import { memoized } from "../io/memo.js";
import { withLists } from "../io/nd-array.js";
import { BUNDLED_WORLDS } from "../worlds/entries.js";
import { isName } from "./bundled.js";
import type { LoadedPolicy } from "./deciders.js";
import { type LoadedForecaster, loadForecaster } from "./forecasters.js";
import { framesOf } from "./frames.js";
import { isChatEndpoint } from "./http/chat-terms.js";
import type { Machine } from "./machine.js";
import { hasClient, NO_NORMALIZER, type PolicySettings, withOwnSettings } from "./policy-settings.js";
import type { Loading, LoadSettings } from "./python/bridge.js";
import {
  bridgeFor,
  PYTHON_FILE,
  PYTHON_OBJECT,
  resolveRunner,
  runsInPython,
  SCRIPT_FILE,
  type SceneSpec,
} from "./scenes.js";
import { checkedPolicy } from "./script/checked-policy.js";
import { Stopwatch } from "./stopwatch.js";

/** One policy as the user named it. It is JSON. */
export interface PolicySpec extends PolicySettings {
  readonly loader: keyof typeof POLICY_LOADERS;
  /** A bundled name, a file or a URL. */
  readonly source: string;
}

/** What tells one loaded policy from another. */
type Loadable = Pick<PolicySpec, "loader" | "source" | "model" | "effort" | "prompt" | "map" | "frames"> &
  LoadSettings;

type Loaded = LoadedPolicy & Partial<Loading>;

/** What a policy is loaded for. */
interface Setting {
  readonly sceneSpec: SceneSpec;
  readonly scene: SceneRunner["scene"];
  readonly machine: Machine;
}

export interface PolicyLoader {
  matches(source: string): boolean;
  readonly isFile?: boolean;
  /** Users' code may be slow, load anything and keep state. */
  readonly isCode?: boolean;
  /** A server may be slow too, and what it holds is in no plan. */
  readonly isServer?: boolean;
  /** Whether it may remember one call in the next, and so hide a queue. */
  readonly keepsState?: boolean;
  load(spec: Loadable, setting: Setting): Promise<Loaded>;
}

function checked(policy: Policy, { sceneSpec, scene }: Setting): Policy {
  return checkedPolicy(policy, scene, !BUNDLED_WORLDS.get(sceneSpec.name)?.checksActions);
}

async function loadInPython({ source, ...settings }: Loadable, setting: Setting): Promise<Loaded> {
  const stopwatch = new Stopwatch();
  const bridge = await bridgeFor(setting.sceneSpec, setting.machine);
  const loaded = { ...(await bridge.loadPolicy(source, stopwatch, settings)), stopwatch };
  // A Python scene checks actions against its own space.
  if (runsInPython(setting.sceneSpec)) return loaded;
  return { ...loaded, policy: checked(loaded.policy, setting), batches: undefined };
}

/** The first that matches is taken. */
const POLICY_LOADERS = {
  server: {
    matches: (source) => /^https?:\/\//i.test(source),
    isServer: true,
    async load(
      { source, model, effort, prompt, frames: sendsFrames = 1 },
      { sceneSpec, scene, machine },
    ): Promise<LoadedPolicy> {
      const { urlPolicy } = await import("./http/url-policy.js");
      const sceneName = sceneSpec.loader === "bundled" ? sceneSpec.name : undefined;
      const frames = sendsFrames
        ? framesOf(await resolveRunner(sceneSpec, machine), "To send no pictures, give the policy frames=0.")
        : undefined;
      return {
        policy: urlPolicy(source, scene, {
          timeoutMs: machine.timeoutMs,
          model,
          effort,
          prompt,
          sceneName,
          frames,
        }),
        // Its calls can overlap where the scene can hold several games, and has no one present picture.
        batches:
          runsInPython(sceneSpec) || (sendsFrames && (await resolveRunner(sceneSpec, machine)).camera(0))
            ? undefined
            : "on-request",
      };
    },
  },
  socket: {
    matches: (source) => /^wss?:\/\//i.test(source),
    isServer: true,
    keepsState: true,
    async load({ source, map: path }, setting): Promise<LoadedPolicy> {
      const { sceneSpec, scene, machine } = setting;
      const [{ socketPolicy }, { loadMap }] = await Promise.all([
        import("./socket/policy.js"),
        import("./socket/map.js"),
      ]);
      const stopwatch = new Stopwatch();
      const bridge = runsInPython(sceneSpec) ? await bridgeFor(sceneSpec, machine) : undefined;
      const policy = socketPolicy(source, {
        task: sceneSpec.name,
        idle: scene.idle,
        timeoutMs: machine.timeoutMs,
        map: path === undefined ? {} : await loadMap(path, sceneSpec, machine, stopwatch),
        stopwatch,
        onAction: bridge?.noteType.bind(bridge),
      });
      return { policy: bridge ? policy : checked(policy, setting), stopwatch };
    },
  },
  python: {
    // A .zip is a model that Stable-Baselines3 has saved.
    matches: (source) => PYTHON_FILE.test(source) || /\.zip$/i.test(source),
    keepsState: true,
    isFile: true,
    isCode: true,
    load: loadInPython,
  },
  object: {
    matches: (source) => PYTHON_OBJECT.test(source),
    keepsState: true,
    isCode: true,
    load: loadInPython,
  },
  script: {
    matches: (source) => SCRIPT_FILE.test(source),
    keepsState: true,
    isFile: true,
    isCode: true,
    async load({ source }, setting): Promise<LoadedPolicy> {
      const { loadUserPolicy } = await import("./script/policy.js");
      return {
        policy: checked(
          await loadUserPolicy(source, runsInPython(setting.sceneSpec) ? withLists : undefined),
          setting,
        ),
      };
    },
  },
  bundled: {
    matches: isName,
    load: async ({ source }, { sceneSpec, scene }): Promise<LoadedPolicy> =>
      (await import("./deciders.js")).loadNamed(source, sceneSpec, scene),
  },
  model: {
    matches: () => true,
    isFile: true,
    load: async ({ source }, { sceneSpec, scene }): Promise<LoadedPolicy> =>
      (await import("./deciders.js")).loadDecider(source, sceneSpec, scene),
  },
} satisfies Record<string, PolicyLoader>;

export function policySpec(source: string, settings: PolicySettings = {}): PolicySpec {
  const [[loader]] = Object.entries(POLICY_LOADERS).filter(([, { matches }]) => matches(source));
  return { loader: loader as PolicySpec["loader"], source, ...settings };
}

export function policyLoaderOf({ loader }: PolicySpec): PolicyLoader {
  return POLICY_LOADERS[loader];
}

export function policyFile(spec: PolicySpec): string | undefined {
  return policyLoaderOf(spec).isFile ? spec.source : undefined;
}

/** Its own file, and those that its settings name. */
export function policyFiles(spec: PolicySpec): (string | undefined)[] {
  return [
    policyFile(spec),
    spec.map,
    spec.prompt,
    spec.forecast,
    spec.normalize === NO_NORMALIZER ? undefined : spec.normalize,
  ];
}

/** Such as `localhost:8080`, which would otherwise be looked for as a file. */
export function lacksScheme(source: string): boolean {
  return /^[\w.-]+:\d+(\/|$)/.test(source);
}

const loadPolicy = memoized(
  async (spec: Loadable, sceneSpec: SceneSpec, machine: Machine): Promise<Loaded> => {
    const [loader, { scene }] = [policyLoaderOf(spec), await resolveRunner(sceneSpec, machine)];
    if (lacksScheme(spec.source))
      throw new InputError(
        `For a server, write http://${spec.source}, or for openpi's or the harness's ws://${spec.source}.`,
      );
    if (spec.model !== undefined && spec.loader !== "server")
      throw new InputError("model= is for a policy at a URL that begins with http.", spec.source);
    if ((spec.effort ?? spec.prompt) !== undefined && !isChatEndpoint(spec.source))
      throw new InputError(
        "effort= and prompt= are for a chat model, whose URL ends in /chat/completions.",
        spec.source,
      );
    if (spec.map !== undefined && spec.loader !== "socket")
      throw new InputError("map= is for a policy server at a ws:// URL.", spec.source);
    if (spec.memory && !(loader.load === loadInPython && runsInPython(sceneSpec)))
      throw new InputError("memory= is for a Python policy in a Python scene.", spec.source);
    if (spec.normalize !== undefined && loader.load !== loadInPython)
      throw new InputError("normalize= is for a Stable-Baselines3 model.", spec.source);
    return loader.load(spec, { sceneSpec, scene, machine });
  },
);

function loadableOf(spec: PolicySpec): Loadable {
  const { loader, source, model, effort, prompt, map, memory, frames, normalize } = spec;
  const isPython = policyLoaderOf(spec).load === loadInPython;
  return {
    loader,
    source,
    model,
    effort,
    prompt,
    map,
    memory,
    frames,
    normalize,
    hasClient: isPython && hasClient(spec),
  };
}

/** The policy that a spec names, for one scene, and the spec with the policy's own settings. A worker loads each one once. */
export async function resolvePolicy(
  given: PolicySpec,
  sceneSpec: SceneSpec,
  machine: Machine,
): Promise<Loaded & { readonly spec: PolicySpec; readonly forecaster?: LoadedForecaster }> {
  const runner = await resolveRunner(sceneSpec, machine);
  const { scene } = runner;
  const first = await loadPolicy(loadableOf(given), sceneSpec, machine);
  const spec = withOwnSettings(given, first.settings);
  const loaded =
    spec.memory === given.memory ? first : await loadPolicy(loadableOf(spec), sceneSpec, machine);
  const policy = withHoldAndStale(drainingQueue(loaded.policy, spec.queue), spec, scene.idle);
  if (policy !== loaded.policy && policyLoaderOf(spec).load === loadInPython)
    (await bridgeFor(sceneSpec, machine)).noteWrapped(policy, loaded.policy, spec);
  const whole = { ...loaded, spec, policy, batches: policy === loaded.policy ? loaded.batches : undefined };
  if (spec.forecast === undefined) {
    if ((spec.rollout ?? spec.ahead) !== undefined)
      throw new InputError(
        `${spec.rollout ? "rollout" : "ahead"}= needs a forecaster. Give forecast=FILE too.`,
        spec.source,
      );
    return whole;
  }
  const forecaster = loadForecaster(spec.forecast, runner, sceneSpec);
  return {
    ...whole,
    forecaster,
    ...(!runsInPython(sceneSpec) && { policy: forecasting(policy, forecaster.model, scene, spec.rollout) }),
  };
}
