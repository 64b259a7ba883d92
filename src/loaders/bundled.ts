// The names and models that ship in the package.
import { existsSync } from "node:fs";
import { packagePath } from "../io/files.js";

export const DEFAULT_SCENE = "defend-the-center";
const BUNDLED_DECIDERS = ["original", "ranked", "dagger"];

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
  return BUNDLED_DECIDERS.filter((name) => bundledModelPath(scene, name));
}
