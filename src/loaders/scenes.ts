// One entry for each kind of scene. Each loads its code only when it is used.

import { localRunner, type SceneRunner } from "../emulator/scene-runner.js";
import type { Scene } from "../engine/scene.js";
import { readBytes } from "../io/files.js";
import { InputError, option } from "../io/input-error.js";
import { memoized } from "../io/memo.js";
import { parsePeriodMs } from "../io/quantities.js";
import { BUNDLED_WORLDS, loadWorldFile } from "../worlds/entries.js";
import type { Machine } from "./machine.js";
import type { Bridge } from "./python/bridge.js";

/** A scene as the user named it. It is JSON. The settings stand in for what a Gymnasium environment does not state. */
export interface SceneSpec {
  readonly loader: keyof typeof SCENE_LOADERS;
  /** A bundled name, `gym:ID` or a file. */
  readonly name: string;
  /** Such as `20ms` or `50Hz`. */
  readonly tick?: string;
  /** An action in JSON. */
  readonly idle?: string;
  readonly lag?: number;
  /** A time, or `tick`. */
  readonly period?: string;
  /** Where an episode is cut off, if the environment has not ended it. */
  readonly maxTicks?: number;
  /** The metric's counts that a Python scene keeps only on demand, such as `reward.max`. */
  readonly counts?: readonly string[];
}

export interface SceneLoader {
  readonly pattern: RegExp;
  readonly isFile?: boolean;
  /** Users' code may be slow, load anything and keep state. */
  readonly isCode?: boolean;
  /** Absent for a scene that runs in Python. */
  load?(name: string): Promise<Scene>;
}

/** What a Python program has in memory. */
export const PYTHON_OBJECT = /^object:(\w+)$/;
export const PYTHON_FILE = /\.py$/i;
export const SCRIPT_FILE = /\.[cm]?[jt]s$/i;

async function loadBundled(name: string): Promise<Scene> {
  const entry = BUNDLED_WORLDS.get(name);
  if (entry) return entry.load();
  throw new InputError(
    `Unknown scene "${name}". The bundled scenes are ${[...BUNDLED_WORLDS.keys()].join(", ")}. ` +
      `Yours may be gym:${/-v\d+$/.test(name) ? name : "ID"}, a .py, .ts or .js file, or a finite world's .json file.`,
  );
}

/** The first that matches is taken. */
const SCENE_LOADERS = {
  gym: { pattern: /^gym:/, isCode: true },
  object: { pattern: PYTHON_OBJECT, isCode: true },
  python: { pattern: PYTHON_FILE, isFile: true, isCode: true },
  script: {
    pattern: SCRIPT_FILE,
    isFile: true,
    isCode: true,
    load: async (path): Promise<Scene> => (await import("./script/scene.js")).loadUserScene(path),
  },
  world: { pattern: /\.json$/i, isFile: true, load: loadWorldFile },
  bundled: { pattern: /^/, load: loadBundled },
} satisfies Record<string, SceneLoader>;

export function parseScene(name: string, settings: Omit<SceneSpec, "loader" | "name"> = {}): SceneSpec {
  const [[loader]] = Object.entries(SCENE_LOADERS).filter(([, { pattern }]) => pattern.test(name));
  return { loader: loader as SceneSpec["loader"], name, ...settings };
}

export function sceneLoaderOf({ loader }: SceneSpec): SceneLoader {
  return SCENE_LOADERS[loader];
}

export function sceneFile(spec: SceneSpec): string | undefined {
  return sceneLoaderOf(spec).isFile ? spec.name : undefined;
}

export function runsInPython(spec: SceneSpec): boolean {
  return !sceneLoaderOf(spec).load;
}

const loadScene = memoized(async (spec: SceneSpec): Promise<Scene> => {
  const { load } = sceneLoaderOf(spec);
  if (load) return load(spec.name);
  throw new InputError(`${spec.name} runs in Python, and this command needs a bundled, .ts or .js scene.`);
});

/** A scene that runs on this thread. */
export async function resolveScene(spec: SceneSpec): Promise<Scene> {
  const { loader, name, tick, idle, lag, period, maxTicks } = spec;
  const scene = await loadScene({ loader, name });
  if (tick !== undefined || idle !== undefined) {
    const where = { option: tick === undefined ? "idle" : "tick", isImplied: true };
    throw new InputError(
      `${name} states its own tick and idle action, so --tick and --idle do not apply.`,
      where,
    );
  }
  if (maxTicks !== undefined)
    throw new InputError(
      `it is for a Python scene, and ${name} ends its episodes itself.`,
      option("maxTicks"),
    );
  if (lag === undefined && period === undefined) return scene;
  const periodMs =
    period === undefined ? scene.periodMs : parsePeriodMs(period, scene.tickMs, option("period"));
  return Object.create(scene, { lag: { value: lag ?? scene.lag }, periodMs: { value: periodMs } });
}

/** One for all scenes of a worker, so that a suite's tasks share a model. It starts when the first of them needs it. */
const processFor = memoized(
  async (machine: Machine) => new (await import("./python/process.js")).PythonProcess("bridge.py", machine),
);

/** What a scene shares with its Python policies. */
export const bridgeFor: (spec: SceneSpec, machine: Machine) => Promise<Bridge> = memoized(
  async (_spec, machine) =>
    new (await import("./python/bridge.js")).Bridge(machine, await processFor(machine)),
);

/** Any scene, wherever it runs. */
export const resolveRunner: (spec: SceneSpec, machine: Machine) => Promise<SceneRunner> = memoized(
  async (spec, machine) => {
    if (!runsInPython(spec)) return localRunner(await resolveScene(spec));
    const file = sceneFile(spec);
    // For our own message, where the file is missing.
    if (file !== undefined) readBytes(file);
    return (await import("./python/scene-runner.js")).openPythonScene(await bridgeFor(spec, machine), spec);
  },
);
