// The names and models that ship in the package.
import { existsSync } from "node:fs";
import { packagePath } from "../io/files.js";

export const DEFAULT_SCENE = "defend-the-center";
/** The paper's, which play when no policy is named. */
const DEFAULT_DECIDERS = ["original", "ranked", "dagger"];

/** Whether this is a plain name, such as a bundled scene or policy has, and no path or URL. */
export function isName(source: string): boolean {
  return /^[\w-]+$/.test(source);
}

/** Where a scene's bundled model of this name is, if there is one. */
export function bundledModelPath(scene: string, name: string): string | undefined {
  const path = packagePath(`models/${scene}/${name}.safetensors`);
  return isName(scene) && isName(name) && existsSync(path) ? path : undefined;
}

export function bundledDeciders(scene: string): string[] {
  return [...DEFAULT_DECIDERS, "hindsight"].filter((name) => bundledModelPath(scene, name));
}

export function defaultDeciders(scene: string): string[] {
  return DEFAULT_DECIDERS.filter((name) => bundledModelPath(scene, name));
}

/** For a command that plays one: the teacher if one was named, and else the scene's first decider. */
export function defaultPolicy(scene: string, teacher?: string): string[] {
  return teacher === undefined ? defaultDeciders(scene).slice(0, 1) : ["teacher"];
}
