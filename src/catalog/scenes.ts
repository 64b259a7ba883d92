import { CONVEYOR, conveyorScene } from "../conveyor/scene.js";
import { COMMAND_SCENES } from "../doom/commands/scenes.js";
import { DOOM_SCENES } from "../doom/scenes.js";
import { localStage, type Stage } from "../emulator/stage.js";
import type { Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import type { Bridge } from "../python/bridge.js";
import type { Host } from "./host.js";
import { memoized } from "./memo.js";
import type { SceneSpec } from "./specs.js";

export const PYTHON_FILE = /\.py$/i;
export const SCRIPT_FILE = /\.[cm]?[jt]s$/i;
const WORLD_FILE = /\.json$/i;

const BUNDLED_SCENES: Readonly<Record<string, Scene>> = {
  ...DOOM_SCENES,
  ...COMMAND_SCENES,
  [CONVEYOR]: conveyorScene,
};

export function isPythonScene(name: string): boolean {
  return name.startsWith("gym:") || PYTHON_FILE.test(name);
}

const loadScene = memoized(async (name: string): Promise<Scene> => {
  if (Object.hasOwn(BUNDLED_SCENES, name)) return BUNDLED_SCENES[name];
  if (isPythonScene(name))
    throw new InputError(`${name} runs in Python, and this command needs a bundled, .ts or .js scene.`);
  if (SCRIPT_FILE.test(name)) return (await import("./user/scene.js")).loadUserScene(name);
  if (WORLD_FILE.test(name)) {
    const [{ worldScene }, { readWorld }] = await Promise.all([
      import("../theory/scene.js"),
      import("../theory/world-file.js"),
    ]);
    return worldScene(readWorld(name));
  }
  const gym = /-v\d+$/.test(name) ? `gym:${name}` : "gym:ID";
  throw new InputError(
    `Unknown scene "${name}". The bundled scenes are ${Object.keys(BUNDLED_SCENES).join(", ")}. ` +
      `Yours may be ${gym}, a .py, .ts or .js file, or a finite world's .json file.`,
  );
});

/** A scene that runs on this thread. */
export async function resolveScene({ name, tick, idle, lag }: SceneSpec): Promise<Scene> {
  const scene = await loadScene(name);
  if (tick !== undefined || idle !== undefined) {
    throw new InputError(`${name} states its own tick and idle action, so --tick and --idle do not apply.`);
  }
  return lag === undefined ? scene : Object.create(scene, { lag: { value: lag } });
}

/** The Python process that a scene shares with its policies. It starts when the first of them needs it. */
export const bridgeFor: (spec: SceneSpec, host: Host) => Promise<Bridge> = memoized(async (_spec, host) => {
  const { Bridge } = await import("../python/bridge.js");
  return new Bridge(host);
});

/** Any scene, wherever it runs. */
export const resolveStage: (spec: SceneSpec, host: Host) => Promise<Stage> = memoized(async (spec, host) => {
  if (!isPythonScene(spec.name)) return localStage(await resolveScene(spec));
  const { openPythonStage } = await import("../python/stage.js");
  return openPythonStage(await bridgeFor(spec, host), spec);
});
