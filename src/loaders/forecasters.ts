import { basename } from "node:path";
import type { SceneRunner } from "../emulator/scene-runner.js";
import type { Forecaster } from "../forecaster/model.js";
import { parseForecaster } from "../forecaster/model-file.js";
import { readBytes } from "../io/files.js";
import { InputError } from "../io/input-error.js";
import { memoizedByFile } from "../io/memo.js";
import { wholeMultiple } from "../io/quantities.js";
import type { SceneSpec } from "./scenes.js";

export interface LoadedForecaster {
  readonly model: Forecaster;
  readonly file: Uint8Array;
}

const read = memoizedByFile((path): LoadedForecaster => {
  const file = readBytes(path);
  return { model: parseForecaster(file, path), file };
});

export function identityOf({ identity }: SceneRunner, { name }: SceneSpec): string {
  return identity ?? basename(name);
}

/** Refuses one that learnt another scene, or steps of another length. */
export function loadForecaster(path: string, runner: SceneRunner, spec: SceneSpec): LoadedForecaster {
  const loaded = read(path);
  const [{ scene, tickMs }, identity] = [loaded.model.about, identityOf(runner, spec)];
  if (scene !== identity || wholeMultiple(tickMs, runner.scene.tickMs) !== 1)
    throw new InputError(
      `it learnt ${scene} at a tick of ${tickMs} ms, so it cannot forecast ${identity} at ${runner.scene.tickMs} ms. Train another with tickgap forecast.`,
      path,
    );
  return loaded;
}
