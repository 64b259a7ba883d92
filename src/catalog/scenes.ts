import { DOOM_SCENES } from "../doom/scenes.js";
import { localStage, type Stage } from "../emulator/stage.js";
import type { Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import type { Host } from "./host.js";
import { memoized } from "./memo.js";
import type { SceneSpec } from "./specs.js";

/** A scene that runs on this thread. */
export async function resolveScene({ name, tick, idle, lag }: SceneSpec): Promise<Scene> {
  if (!Object.hasOwn(DOOM_SCENES, name)) {
    throw new InputError(
      `Unknown scene "${name}". The bundled scenes are ${Object.keys(DOOM_SCENES).join(" and ")}.`,
    );
  }
  if (tick !== undefined || idle !== undefined) {
    throw new InputError(`${name} states its own tick and idle action, so --tick and --idle do not apply.`);
  }
  const scene: Scene = DOOM_SCENES[name];
  return lag === undefined ? scene : Object.create(scene, { lag: { value: lag } });
}

/** Any scene, wherever it runs. */
export const resolveStage: (spec: SceneSpec, host: Host) => Promise<Stage> = memoized(async (spec, _host) =>
  localStage(await resolveScene(spec)),
);
